#include "driver/cli/file_uses.h"

#include <algorithm>
#include <climits>
#include <filesystem>
#include <utility>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "ir/error.h"
#include "lang/data/data_file.h"
#include "lang/text/parse.h"
#include "support/files.h"

namespace uir::cli {
namespace {

using enum FileUse::Access;

bool is_output(const FileUse& use) { return use.access == Write; }

std::string described(const FileUse& use) { return use.role + " " + printable(use.path, PATH_MAX); }

void require_apart(const FileUse& output, const FileUse& other) {
  const bool is_update = !is_output(other) && !output.holds.empty() && output.holds == other.holds;
  if (is_update || !is_same_file(output.path, other.path)) return;
  throw UsageError(is_output(other)
                       ? fmt::format("{} and {} are one file", described(other), described(output))
                       : fmt::format("{} would overwrite {}", described(output), described(other)));
}

}  // namespace

void FileUses::add(FileUse use) {
  if (use.path == "-" && is_output(use)) return;
  if (use.path == "-") use.path = "/dev/stdin";  // the shell may have opened a file as that
  if (std::error_code error; !is_output(use) && !std::filesystem::exists(use.path, error)) return;
  unchecked_.push_back(std::move(use));
}

bool FileUses::has_outputs() const {
  return !outputs_.empty() || std::ranges::any_of(unchecked_, is_output);
}

void FileUses::check() {
  const size_t outputs_before = outputs_.size();
  for (FileUse& use : std::exchange(unchecked_, {})) {
    if (is_output(use)) {
      require_apart_from_inputs(use);
      for (const FileUse& other : outputs_) require_apart(use, other);
    } else {
      for (const FileUse& output : outputs_) require_apart(output, use);
    }
    (is_output(use) ? outputs_ : inputs_).push_back(std::move(use));
  }
  for (size_t i = outputs_before; i < outputs_.size(); ++i) require_writable(outputs_[i].path);
}

void FileUses::require_apart_from_inputs(const FileUse& output) const {
  for (const FileUse& input : inputs_) require_apart(output, input);
}

std::string FileUses::as_options() const {
  std::string words;
  for (const FileUse& use : unchecked_) {
    words += fmt::format("--pipe-file={},{},{},{}", is_output(use) ? "write" : "read", use.role,
                         use.holds, use.path);
    words += '\0';
  }
  return words;
}

void FileUses::add_from_option(const std::string& value) {
  const std::vector<std::string> fields = absl::StrSplit(value, absl::MaxSplits(',', 3));
  if (fields.size() != 4 || (fields[0] != "read" && fields[0] != "write")) {
    throw UsageError("--pipe-file takes read|write,ROLE,HOLDS,PATH");
  }
  add({fields[0] == "write" ? Write : Read, fields[1], fields[3], fields[2]});
}

std::vector<FileUse> files_named_in(const Input& input) {
  // A long program is seldom one with data files, and without them only its first line matters.
  const std::string& bytes = input.bytes;
  const bool may_have_urls = has_byte_order_mark(bytes) || bytes.find("url") != std::string::npos;
  std::shared_ptr<const Source> source;
  try {
    Diagnostics errors;
    source = parse({.bytes = bytes.substr(0, may_have_urls ? bytes.size() : bytes.find('\n')),
                    .path = input.path,
                    .dialect = input.dialect,
                    .week = input.week},
                   errors);
  } catch (const InvalidProgram&) {
    return {};  // whoever reads the program says why
  }
  std::vector<FileUse> uses;
  if (source->has_header) {
    uses.push_back({Read, "the program", source->header.path, std::string(kProgram)});
  }
  for (const std::string& url : local_urls(*source)) {
    uses.push_back({Read, "the data file", std::filesystem::path(source->data_folder) / url});
  }
  return uses;
}

}  // namespace uir::cli
