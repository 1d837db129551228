#include "driver/hazards.h"

#include "ir/copy.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "loops/nest/bounds.h"

namespace uir {

std::optional<Origin> first_hazard(const Program& program, NodeIds roots) {
  const Graph& graph = program.graph;
  Bounds bounds(graph);
  const std::vector<bool> needed = cone(graph, roots);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (needed[id] && (graph[id].op == Op::Param || bounds.may_fail(id))) return graph[id].origin;
  }
  return std::nullopt;
}

std::optional<Origin> first_hazard_in_kernel(const Program& program) {
  const Program inlined = inline_calls(copy_of(program));
  return first_hazard(inlined, final_versions(inlined));
}

}  // namespace uir
