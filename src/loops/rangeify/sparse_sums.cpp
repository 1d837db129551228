#include "loops/rangeify/sparse_sums.h"

#include <algorithm>

namespace uir {
namespace {

constexpr size_t kFewestTerms = 8;
constexpr double kGreatestDensity = 0.25;

bool is_tensor_add(const Node& node) {
  return node.op == Op::Add && !node.is_scalar() && node.dtype != DType::Bool;
}

bool is_sparse(const Graph& graph, NodeIds terms) {
  double elements = 0;
  for (NodeId term : terms) elements += static_cast<double>(graph[inside_of(graph, term)].size());
  const auto dense = static_cast<double>(graph[terms.front()].size());
  return terms.size() >= kFewestTerms &&
         elements <= kGreatestDensity * dense * static_cast<double>(terms.size());
}

// So it is if, along some axis, the zeros before one term meet the zeros after another.
bool is_padded_everywhere(const Graph& graph, NodeIds terms) {
  const Dims shape = graph[terms.front()].shape;
  Shape widest(2 * shape.size());
  for (NodeId term : terms) {
    if (graph[term].op != Op::Pad) continue;
    const Dims pads = graph.list(graph[term]);
    for (size_t i = 0; i < pads.size(); ++i) widest[i] = std::max(widest[i], pads[i]);
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (widest[2 * axis] + widest[2 * axis + 1] >= shape[axis]) return true;
  }
  return false;
}

}  // namespace

SparseSums find_sparse_sums(const Graph& graph) {
  std::vector<uint32_t> users(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (NodeId operand : graph[id].operands) ++users[operand];
  }
  const auto is_link = [&](NodeId id) { return is_tensor_add(graph[id]) && users[id] == 1; };
  std::vector<bool> is_in_a_chain(graph.size());
  SparseSums sums;
  for (NodeId last = graph.size(); last-- > 0;) {
    if (!is_tensor_add(graph[last]) || is_in_a_chain[last]) continue;
    std::vector<NodeId> terms;
    NodeId rest = last;
    while (rest == last || is_link(rest)) {
      is_in_a_chain[rest] = true;
      const NodeIds operands = graph[rest].operands;
      const size_t side = is_link(operands[1]) && !is_link(operands[0]) ? 1 : 0;
      terms.push_back(operands[1 - side]);
      rest = operands[side];
    }
    terms.push_back(rest);
    std::ranges::reverse(terms);
    if (is_sparse(graph, terms) && is_padded_everywhere(graph, terms))
      sums[last] = std::move(terms);
  }
  return sums;
}

}  // namespace uir
