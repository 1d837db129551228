// A program at any stage, as a few lines of pseudo-code:
//
//   for i < 128, j < 128:
//     sum_acc[0] = -0.0
//     for k < 256:
//       sum_acc[0] += A[256*i + k] * B[128*k + j]
#pragma once

#include <string>

#include "ir/program.h"

namespace uir {

std::string outline(Program program);

}  // namespace uir
