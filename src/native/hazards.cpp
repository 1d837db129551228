#include "native/hazards.h"

#include "ir/copy.h"
#include "nest/inline_calls.h"
#include "nest/schedule.h"
#include "types/oracle_intervals.h"

namespace uir {
namespace {

bool may_fail(const Graph& graph, OracleIntervals& intervals, const Node& node) {
  const auto operand = [&](size_t i) {
    const NodeId id = node.operands[i];
    return intervals.of(graph[id].op == Op::Expand ? graph[id].operands[0] : id);
  };
  switch (node.op) {
    case Op::Param: return true;
    case Op::Div:
    case Op::Mod: return operand(1).contains(0);
    case Op::Shl: return !operand(1).within({0, 31});
    case Op::Cast: return node.dtype == DType::I32 && graph[node.operands[0]].dtype == DType::F32;
    case Op::Index:
      for (size_t i = 1; i < node.operands.size(); ++i) {
        if (!operand(i).within({0, graph[node.operands[0]].shape[i - 1] - 1})) return true;
      }
      return false;
    default: return false;
  }
}

}  // namespace

std::optional<Origin> first_hazard(const Program& program, NodeIds roots) {
  const Graph& graph = program.graph;
  OracleIntervals intervals(graph, program.header.dialect);
  const std::vector<bool> needed = cone(graph, roots);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (needed[id] && may_fail(graph, intervals, graph[id])) return graph[id].origin;
  }
  return std::nullopt;
}

std::optional<Origin> first_hazard_in_kernel(const Program& program) {
  const Program inlined = inline_calls(copy_of(program));
  return first_hazard(inlined, final_versions(inlined));
}

}  // namespace uir
