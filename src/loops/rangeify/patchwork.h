// Finds the tensors that are boxes laid side by side: a pad with any fill, and a concatenation.
//
// Fused, such a tensor tests every box at every element. Loops for each box need no test, and let
// what computes a box write it in place.
#pragma once

#include <optional>
#include <vector>

#include "ir/graph.h"

namespace uir {

struct Box {
  Shape corner;
  Shape extents;
};

struct Patchwork {
  struct Patch {
    Box box;
    NodeId value;
    bool adds_zero = false;  // as a sum of pads does, which turns -0.0 into +0.0
  };

  std::vector<Patch> patches;
  std::vector<Box> borders;  // all that the patches leave
  Scalar fill;
};

// For a pad; for `where MASK PAD REST`, whose mask is `true` with the same padding; and for a sum
// of such that do not overlap. There must be one patch, or else no border.
std::optional<Patchwork> patchwork_of(const Graph& graph, NodeId id);

}  // namespace uir
