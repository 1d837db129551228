// In a nest an mma is the three loops that define it, the outermost with Axis::Mma. So whatever
// knows reads and writes knows an mma too. Passes leave these loops as they are.
#pragma once

#include <array>

#include "loops/nest/builder.h"

namespace uir {

struct Tile {
  NodeId storage;
  NodeId offset;  // of its first element
  int64_t row_stride;
};
using Tiles = std::array<Tile, 3>;  // C, A and B

void write_mma(Builder& builder, const Tiles& tiles, Origin origin);
Tiles tiles_of(const Graph& graph, const Statement& mma);

}  // namespace uir
