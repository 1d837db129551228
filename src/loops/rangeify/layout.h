// What a movement op does, as index arithmetic.
//
// An element is named by its position in row-major order. So a reshape changes nothing, and each
// of the other ops is a Layout: how far its source moves for a step along each of its own axes.
#pragma once

#include <optional>
#include <vector>

#include "ir/graph.h"

namespace uir {

struct Layout {
  struct Axis {
    int64_t extent;
    int64_t stride;
    int64_t before = 0;  // zeros that a pad adds
    int64_t after = 0;

    friend bool operator==(const Axis&, const Axis&) = default;
  };
  // A scalar, known only at run time, that moves the source by `stride` and is from 0 to `last`.
  struct Shift {
    NodeId amount;
    int64_t stride;
    int64_t last;
  };

  NodeId source = kNoNode;
  std::vector<Axis> axes;  // neighbours that step as one are merged
  std::vector<Shift> shifts;
  int64_t start = 0;
};

Layout merged(Layout layout);

// Also covers index, a reduce over one element, and a stack of evenly spaced windows of one value
// (the taps of a convolution). Other nodes have none.
std::optional<Layout> layout_of(const Graph& graph, NodeId id);

// Where the elements of a box lie in a tensor of this shape.
Layout box_in(Dims shape, Dims corner, Dims extents);
// The same for a pad's operand.
Layout interior_of(const Graph& graph, const Node& pad);

// The value beneath any reshapes that have a shaped operand.
NodeId beneath_reshapes(const Graph& graph, NodeId id);

}  // namespace uir
