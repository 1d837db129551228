// What a tool was given to read.
#pragma once

#include <optional>
#include <string>

#include "ir/op.h"

namespace uir {

struct Input {
  std::string bytes;
  std::string path;      // a named FILE, as given; empty for standard input
  bool is_pipe = false;  // then no bytes at all, or a header without its trailer, is an error
  // Flags. They override the text's header.
  std::optional<Dialect> dialect;
  std::optional<int> week;
  bool repeats_warnings = false;  // even if the header says that a tool has given them
};

}  // namespace uir
