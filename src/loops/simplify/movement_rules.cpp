// Native rules about the ops that rearrange a tensor.
#include <algorithm>

#include "loops/simplify/native_rules.h"

namespace uir::native {
namespace {

// A window's offsets, if they are all constants.
std::optional<Shape> constant_offsets(const Graph& graph, const Node& window) {
  Shape offsets;
  for (NodeId operand : window.operands.subspan(1)) {
    const std::optional<int64_t> offset = graph.integer_value(operand);
    if (!offset) return std::nullopt;
    offsets.push_back(*offset);
  }
  return offsets;
}

NodeId window_at(Graph& graph, NodeId value, Dims offsets, Dims shape) {
  std::vector<NodeId> nodes;
  for (int64_t offset : offsets) nodes.push_back(graph.integer(offset));
  return graph.window(value, nodes, shape);
}

Shape added(Dims a, Dims b) {
  Shape sum(a.size());
  std::ranges::transform(a, b, sum.begin(), std::plus());
  return sum;
}

NodeId expanded(Graph& graph, NodeId value, Dims shape) {
  return same_shape(graph[value].shape, shape) ? value : graph.expand(value, shape);
}

}  // namespace

NodeId idle_movement(Facts& facts, NodeId id) {
  const Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (!is_movement(node.op) || !same_shape(node.shape, graph[node.operands[0]].shape)) {
    return kNoNode;
  }
  const bool reorders = node.op == Op::Permute && !std::ranges::is_sorted(graph.list(node));
  return reorders ? kNoNode : node.operands[0];
}

NodeId move_of_broadcast(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (!is_movement(node.op) && node.op != Op::Index) return kNoNode;
  const Node& source = graph[node.operands[0]];
  if (source.op != Op::Expand || !graph[source.operands[0]].is_scalar()) return kNoNode;
  const NodeId scalar = source.operands[0];
  if (node.op == Op::Pad && constant_of(graph, scalar) != Scalar{node.dtype, 0}) return kNoNode;
  return expanded(graph, scalar, node.shape);
}

NodeId merge_movements(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& outer = graph[id];
  if (!is_movement(outer.op) || graph[outer.operands[0]].op != outer.op) return kNoNode;
  const Node& inner = graph[outer.operands[0]];
  const NodeId value = inner.operands[0];
  switch (outer.op) {
    case Op::Expand: return graph.expand(value, outer.shape);
    case Op::Reshape: return graph.reshape(value, outer.shape);
    case Op::Pad: return graph.pad(value, added(graph.list(inner), graph.list(outer)));
    case Op::Permute: {
      Shape order;
      for (int64_t axis : graph.list(outer)) order.push_back(graph.list(inner)[axis]);
      return graph.permute(value, order);
    }
    case Op::Window: {
      const std::optional<Shape> first = constant_offsets(graph, inner);
      const std::optional<Shape> second = constant_offsets(graph, outer);
      if (!first || !second) return kNoNode;
      return window_at(graph, value, added(*first, *second), outer.shape);
    }
    default: return kNoNode;  // no rewrite
  }
}

NodeId window_of_pad(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& window = graph[id];
  if (window.op != Op::Window || graph[window.operands[0]].op != Op::Pad) return kNoNode;
  const Node& pad = graph[window.operands[0]];
  std::optional<Shape> offsets = constant_offsets(graph, window);
  if (!offsets) return kNoNode;
  for (size_t axis = 0; axis < offsets->size(); ++axis) {
    int64_t& offset = (*offsets)[axis];
    offset -= graph.list(pad)[2 * axis];
    if (offset < 0 || offset + window.shape[axis] > graph[pad.operands[0]].shape[axis]) {
      return kNoNode;
    }
  }
  return window_at(graph, pad.operands[0], *offsets, window.shape);
}

NodeId reduce_of_one(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (node.op != Op::Reduce || graph[node.operands[0]].size() != node.size()) return kNoNode;
  return graph.reshape(node.operands[0], node.shape);
}

NodeId expand_last(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (!is_elementwise(node.op)) return kNoNode;
  Dims small;  // the one shape that the operands are expanded from, apart from scalars
  for (NodeId operand : node.operands) {
    if (graph[operand].op != Op::Expand) return kNoNode;
    const Dims shape = graph[graph[operand].operands[0]].shape;
    if (small.empty()) small = shape;
    if (!shape.empty() && !same_shape(shape, small)) return kNoNode;
  }
  if (same_shape(small, node.shape)) return kNoNode;
  std::vector<NodeId> sources;
  for (NodeId operand : node.operands) {
    sources.push_back(expanded(graph, graph[operand].operands[0], small));
  }
  return graph.expand(graph.make(node.op, node.dtype, small, sources), node.shape);
}

}  // namespace uir::native
