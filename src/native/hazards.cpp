#include "native/hazards.h"

#include "ir/copy.h"
#include "nest/bounds.h"
#include "nest/inline_calls.h"
#include "nest/schedule.h"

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
