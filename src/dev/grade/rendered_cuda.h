// The checks on rendered CUDA, in the emulator. They throw a Finding.
#pragma once

#include <string>

#include "dev/grade/judge.h"
#include "ir/program.h"

namespace uir {

// The output of render-cuda must leave the interpreter's buffers, and copy no more than the test
// allows. For a test of speed it only has to build, and a passing Finding says so.
void check_cuda_test(const std::string& code, const Program& program, const Directives& test,
                     const JudgeOptions& options);

// The output of `render --target=cuda`. The tolerance is that of CompareOptions.
void check_cuda_target(const std::string& code, const Program& program, const JudgeOptions& options,
                       double tolerance);

}  // namespace uir
