#include "loops/nest/overlap.h"

#include "loops/nest/linear.h"

namespace uir {

NodeId start_of(Graph& graph, const Overlap& overlap) {
  const Linear start = Linear::atom(overlap.counter) * overlap.size - Linear::of(overlap.slack);
  return graph.apply(Op::Max, {build(graph, start), graph.integer(0)});
}

std::optional<Overlap> overlap_at(const Graph& graph, NodeId start) {
  const Node& node = graph[start];
  if (node.op != Op::Max || graph.integer_value(node.operands[1]) != 0) return std::nullopt;
  const Linear form = linear_form(graph, node.operands[0]);
  if (form.terms.size() != 1 || graph[form.terms[0].atom].op != Op::Range) return std::nullopt;
  const Overlap overlap{form.terms[0].atom, form.terms[0].scale, -form.constant};
  const std::optional<int64_t> trips = graph.integer_value(graph[overlap.counter].operands[0]);
  const bool never_wraps = trips && *trips > 1 && *trips * overlap.size <= INT32_MAX;
  if (!never_wraps || overlap.slack < 1 || overlap.slack >= overlap.size) return std::nullopt;
  return overlap;
}

}  // namespace uir
