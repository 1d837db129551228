// A program at any stage, as a few lines of pseudo-code:
//
//   for i < 128, j < 128:
//     sum_acc[0] = -0.0
//     for k < 256:
//       sum_acc[0] += A[256*i + k] * B[128*k + j]
#pragma once

#include <string>
#include <vector>

#include "loops/nest/nest.h"

namespace uir {

struct OutlineLine {
  std::string text;
  size_t depth;
  NodeId node;                    // what it declares, computes or writes, or its outermost loop
  std::vector<uint32_t> origins;  // the source lines of the values that are written out in it
};

struct Outline {
  std::vector<OutlineLine> lines;
  std::vector<std::string> names;  // by node, of the storage and the counters
};

// A name longer than `longest_name` keeps only its last words.
Outline outline_of(const Nest& nest, size_t longest_name = std::string::npos);

std::string outline(Program program);

}  // namespace uir
