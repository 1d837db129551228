// The files that a run reads and writes, and the rule that keeps them apart: an output may not be
// an input or another output, by any name or link. The one exception is an update in place, where
// an output replaces an input that holds the same kind of thing.
//
// A pipe is one run. Each later stage prints its files with --list-files, and the first stage takes
// those words as its own options. It speaks before any stage writes, since they wait for its
// output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lang/text/input.h"

namespace uir::cli {

constexpr std::string_view kProgram = "program";

struct FileUse {
  enum class Access : uint8_t { Read, Write };

  Access access;
  std::string role;  // for messages: "--rules", or "the program"
  std::string path;
  std::string holds;  // such as kProgram. If it is empty, the file is never updated in place.
};

class FileUses {
 public:
  void add(FileUse use);
  bool has_outputs() const;

  // For the uses that are new since the last call. Throws UsageError for a clash, and then
  // FileError for an output that cannot be written.
  void check();
  // Throws UsageError if `output` would replace an input that has been checked.
  void require_apart_from_inputs(const FileUse& output) const;

  // An option --pipe-file=VALUE for each use, each with a NUL after it.
  std::string as_options() const;
  void add_from_option(const std::string& value);

 private:
  std::vector<FileUse> unchecked_;
  std::vector<FileUse> inputs_;
  std::vector<FileUse> outputs_;
};

// The files that a text leads to: the source that its header names, and its data files.
std::vector<FileUse> files_named_in(const Input& input);

}  // namespace uir::cli
