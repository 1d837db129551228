#include "loops/nest/mma.h"

#include "loops/nest/accesses.h"

namespace uir {

void write_mma(Builder& builder, const Tiles& tiles, Origin origin) {
  Graph& graph = builder.graph();
  const OriginScope scope(graph, origin.derived());
  const NodeId i = builder.counter(kTileSide, "i", Axis::Mma);
  const NodeId k = builder.counter(kTileSide, "k");
  const NodeId j = builder.counter(kTileSide, "j");
  const auto at = [&](const Tile& tile, NodeId row, NodeId column) {
    const NodeId skipped = graph.apply(Op::Mul, {row, graph.integer(tile.row_stride)});
    return graph.apply(Op::Add, {graph.apply(Op::Add, {tile.offset, skipped}), column});
  };
  const auto& [c, a, b] = tiles;
  for (const NodeId counter : {i, k, j}) builder.begin_loop(counter);
  const NodeId sum = builder.read(c.storage, at(c, i, j));
  const NodeId left = graph.convert(Op::Cast, builder.read(a.storage, at(a, i, k)), DType::I32);
  const NodeId right = graph.convert(Op::Cast, builder.read(b.storage, at(b, k, j)), DType::I32);
  const NodeId next = graph.apply(Op::Add, {sum, graph.apply(Op::Mul, {left, right})});
  graph.set_origin(origin);
  builder.write(c.storage, offset_of(graph[sum]), next);
  for (int loops = 0; loops < 3; ++loops) builder.end_loop();
}

Tiles tiles_of(const Graph& graph, const Statement& mma) {
  const std::vector<NodeId> accesses = accesses_in(graph, mma);
  const auto tile = [&](size_t n) {
    const Node& read = graph[accesses[n]];
    const NodeIds row = graph[graph[offset_of(read)].operands[0]].operands;
    return Tile{storage_of(read), row[0], graph[graph[row[1]].operands[1]].attribute};
  };
  return {tile(0), tile(1), tile(2)};
}

}  // namespace uir
