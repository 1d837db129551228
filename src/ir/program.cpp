#include "ir/program.h"

#include <algorithm>

namespace uir {

void Program::adopt_roots(const Program& from, NodeIds new_ids) {
  buffers = from.buffers;
  asserts = from.asserts;
  for (NodeId& id : buffers) id = new_ids[id];
  for (NodeId& id : asserts) id = new_ids[id];
  out = from.out == kNoNode ? kNoNode : new_ids[from.out];
}

std::vector<NodeId> Program::roots() const {
  std::vector<NodeId> all = buffers;
  all.insert(all.end(), asserts.begin(), asserts.end());
  if (out != kNoNode) all.push_back(out);
  return all;
}

std::vector<NodeId> Program::parameters() const {
  std::vector<NodeId> taken = buffers;
  std::erase_if(taken, [&](NodeId id) { return marks_of(graph, id).is_constant; });
  return taken;
}

bool Program::has_marks() const {
  return std::ranges::any_of(buffers, [&](NodeId id) { return marks_of(graph, id).any(); });
}

Program pruned(const Program& program, NodeIds extra, std::vector<NodeId>& new_ids) {
  std::vector<NodeId> roots = program.roots();
  roots.insert(roots.end(), extra.begin(), extra.end());
  const std::vector<bool> kept = cone(program.graph, roots);

  Program result = program.sibling();
  new_ids.assign(program.graph.size(), kNoNode);
  std::vector<NodeId> operands;
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    if (!kept[id]) continue;
    operands.clear();
    for (NodeId operand : program.graph[id].operands) operands.push_back(new_ids[operand]);
    new_ids[id] = result.graph.rebuild(program.graph[id], operands);
  }
  result.adopt_roots(program, new_ids);
  return result;
}

bool may_use_loops(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::Range || node.op == Op::Reduce || node.op == Op::Stage) return true;
    if (node.op == Op::Mma) return true;
    if (is_movement(node.op) || node.shape.size() > 1) return true;
    if (node.is_scalar() || is_memory(node.op)) continue;
    if (is_elementwise(node.op) || node.size() > kShortVector) return true;
  }
  return false;
}

}  // namespace uir
