#include "loops/rangeify/unroll.h"

namespace uir {

Program unroll_vectors(const Program& program) {
  Program result = program.sibling();
  Graph& graph = result.graph;
  std::vector<NodeId> copy(program.graph.size());
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    const Node& node = program.graph[id];
    std::vector<NodeId> operands;
    for (NodeId operand : node.operands) operands.push_back(copy[operand]);
    if (node.is_scalar() || !is_elementwise(node.op)) {
      copy[id] = graph.rebuild(node, operands);
      continue;
    }
    std::vector<NodeId> lanes;
    for (int64_t lane = 0; lane < node.size(); ++lane) {
      std::vector<NodeId> scalars = operands;
      for (NodeId& operand : scalars) operand = graph[operand].operands[lane];
      lanes.push_back(graph.add({node.op, node.dtype, 0, scalars, {}, node.origin.derived()}));
    }
    graph.set_origin(node.origin);
    copy[id] = graph.stack(lanes);
  }
  result.adopt_roots(program, copy);
  return result;
}

}  // namespace uir
