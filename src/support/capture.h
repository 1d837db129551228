// Runs another program, without a shell, and keeps what it prints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace uir {

struct Captured {
  bool succeeded = false;
  std::string output;
  std::string errors;  // its stderr, or why it could not be started
};

// command[0] is looked up on PATH. A program that prints more than `max_output` bytes is stopped,
// and its output is then longer than that.
Captured capture(std::vector<std::string> command, size_t max_output = SIZE_MAX,
                 std::string_view input = {});

}  // namespace uir
