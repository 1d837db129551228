// Which upcast loops become vector code. `axis=upcast` is only a hint: it takes a proof that the
// trips are independent, and otherwise the loop stays scalar.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

enum class VectorKind : uint8_t {
  Scalar,
  // An innermost loop whose trips are lanes.
  Lanes,
  // The same, with math in it. Each step is done for a group of vectors in turn, so that their long
  // chains of dependent ops overlap.
  Interleaved,
  // A square of two loops. The inner one's trips are lanes, but its write is contiguous along the
  // outer one, so the square is transposed in registers.
  Transposed,
};

struct Vectors {
  struct Loop {
    VectorKind kind = VectorKind::Scalar;
    int64_t step = 1;      // how many trips are done at once
    std::string obstacle;  // why it is scalar
  };

  std::map<NodeId, Loop> loops;  // the upcast ones
  std::set<NodeId> holders;      // the loops that are vector code, or have some in them
  // Whether a node differs between the lanes of the vector loop that it is in.
  std::vector<bool> varies;
  std::set<NodeId> alternates;  // the reads that take every other element
  std::set<NodeId> gathers;     // the others that vary, but whose lanes are not next to each other
};

Vectors vectorize(const Plan& plan);

}  // namespace uir::emit
