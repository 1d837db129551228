// The checks on rendered C: what it may say, and what it must do. They throw a Finding.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grade/judge.h"
#include "run/interpreter.h"

namespace uir {

// No `while`, `do`, `goto` or allocation, and `for` only if the program has earned it.
void check_words(std::string_view code, const Program& program);

// What the kernel must leave in the buffers. Skips a test that has a runtime error.
std::vector<Tensor> interpreted_buffers(const Program& program, const JudgeOptions& options);

// Builds the C with the grader's flags and then `flags`, and calls it twice on the program's data:
// first with each buffer's end against an unreadable page, then with its start. Returns the buffers
// that the first call left, followed by those of the second.
std::vector<Tensor> run_kernel(std::string_view code, const Program& program,
                               const std::vector<std::string>& flags, const JudgeOptions& options);

void compare_buffers(const Program& program, const std::vector<Tensor>& expected,
                     const std::vector<Tensor>& of_both_calls);

}  // namespace uir
