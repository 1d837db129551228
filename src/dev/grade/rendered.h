// The checks on rendered C: what it may say, and what it must do. They throw a Finding.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dev/grade/judge.h"
#include "run/interpreter.h"

namespace uir {

// No `while`, `do`, `goto` or allocation, and `for` only if the program has earned it.
void check_words(std::string_view code, const Program& program);

// What the kernel must leave in the buffers. Skips a test that has a runtime error.
std::vector<Tensor> interpreted_buffers(const Program& program, const JudgeOptions& options);

// `of_both_calls` is from a GuardedKernel. The tolerance is that of CompareOptions.
void compare_buffers(const Program& program, const std::vector<Tensor>& expected,
                     const std::vector<Tensor>& of_both_calls, double tolerance = 0);

void check_threshold(const Program& program, const Directives::Threshold& threshold,
                     const std::vector<Tensor>& buffers);

}  // namespace uir
