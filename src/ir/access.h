// What the loads, stores and mmas of a graph touch.
#pragma once

#include <absl/container/inlined_vector.h>

#include "ir/graph.h"

namespace uir {

struct Access {
  NodeId node;
  NodeId memory;  // a version or a view
  bool writes;
  int64_t width;           // from its first element to its last
  int64_t row_stride = 0;  // of an mma's tile
};

inline int64_t tile_extent(int64_t row_stride) { return (kTileSide - 1) * row_stride + kTileSide; }

// Empty for any other node.
inline absl::InlinedVector<Access, 3> accesses_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.op == Op::Load || node.op == Op::Store)
    return {{id, node.operands[0], node.op == Op::Store, graph[node.operands[0]].size()}};
  absl::InlinedVector<Access, 3> tiles;
  for (size_t i = 0; node.op == Op::Mma && i < node.operands.size(); ++i) {
    const int64_t stride = graph.list(node)[i];
    tiles.push_back({id, node.operands[i], i == 0, tile_extent(stride), stride});
  }
  return tiles;
}

}  // namespace uir
