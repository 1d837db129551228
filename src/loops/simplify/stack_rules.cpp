// Native rules about stack and index.
#include <algorithm>
#include <array>

#include "ir/evaluate.h"
#include "loops/simplify/native_rules.h"

namespace uir::native {
namespace {

NodeId index_or_whole(Graph& graph, NodeId value, NodeIds indices) {
  return indices.empty() ? value : graph.index(value, indices);
}

// Element i of a vector that is a stack or a constant. Otherwise kNoNode.
NodeId element_of(const Graph& graph, NodeId vector, int64_t i) {
  const Node& node = graph[vector];
  if (node.op == Op::Stack) return node.operands[i];
  return constant_of(graph, vector) ? node.operands[0] : kNoNode;
}

}  // namespace

NodeId index_of_stack(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (node.op != Op::Index || graph[node.operands[0]].op != Op::Stack) return kNoNode;
  // A hold on the first index is there for the later ones too.
  if (graph[node.operands[1]].op == Op::Hold && node.operands.size() > 2) return kNoNode;
  const NodeIds elements = graph[node.operands[0]].operands;
  const Interval at = facts.bounds().of(node.operands[1]);
  // An index outside the stack is an error, so only those inside it matter.
  const int64_t first = std::max<int64_t>(at.lo, 0);
  const int64_t count = std::min(at.hi + 1, std::ssize(elements)) - first;
  if (count < 1 || count > kShortVector) return kNoNode;
  if (std::ranges::count(elements.subspan(first, count), elements[first]) != count) return kNoNode;
  return index_or_whole(graph, elements[first], node.operands.subspan(2));
}

NodeId index_of_index(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (node.op != Op::Index || graph[node.operands[0]].op != Op::Index) return kNoNode;
  const NodeIds inner = graph[node.operands[0]].operands;
  std::vector<NodeId> indices(inner.begin() + 1, inner.end());
  indices.insert(indices.end(), node.operands.begin() + 1, node.operands.end());
  return graph.index(inner[0], indices);
}

NodeId index_of_elementwise(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (node.op != Op::Index) return kNoNode;
  const Node& source = graph[node.operands[0]];
  const std::optional<int64_t> at = graph.integer_value(node.operands[1]);
  if (!is_elementwise(source.op) || source.shape.size() != 1) return kNoNode;
  if (!at || *at < 0 || *at >= source.size()) return kNoNode;
  std::vector<NodeId> lanes;
  for (NodeId operand : source.operands) lanes.push_back(element_of(graph, operand, *at));
  if (std::ranges::count(lanes, kNoNode) > 0) return kNoNode;
  return graph.make(source.op, source.dtype, {}, lanes);
}

NodeId restack(Facts& facts, NodeId id) {
  const Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (node.op != Op::Stack || graph[node.operands[0]].op != Op::Index) return kNoNode;
  const NodeId whole = graph[node.operands[0]].operands[0];
  for (int64_t i = 0; i < std::ssize(node.operands); ++i) {
    const Node& element = graph[node.operands[i]];
    if (element.op != Op::Index || element.operands.size() != 2) return kNoNode;
    if (element.operands[0] != whole || graph.integer_value(element.operands[1]) != i)
      return kNoNode;
  }
  return same_shape(graph[whole].shape, node.shape) ? whole : kNoNode;
}

NodeId fold_stacks(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (!is_elementwise(node.op) || node.shape.size() != 1 || node.size() > kShortVector) {
    return kNoNode;
  }
  std::vector<NodeId> results;
  for (int64_t lane = 0; lane < node.size(); ++lane) {
    std::array<Scalar, 3> values;
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const NodeId element = element_of(graph, node.operands[i], lane);
      if (element == kNoNode || graph[element].op != Op::Const) return kNoNode;
      values[i] = graph[element].value();
    }
    const auto result = evaluate(node.op, node.dtype, values[0], values[1], values[2]);
    if (!result) return kNoNode;
    results.push_back(graph.constant(*result));
  }
  return graph.stack(results);
}

}  // namespace uir::native
