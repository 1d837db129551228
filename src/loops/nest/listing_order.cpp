#include "loops/nest/listing_order.h"

#include <algorithm>

#include "ir/copy.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "loops/nest/delinearize.h"
#include "loops/nest/parts.h"

namespace uir {
namespace {

bool has_parallel_loops(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::Range) continue;
    if (graph[id].axis() == Axis::Thread || is_gpu_axis(graph[id].axis())) return true;
  }
  return false;
}

bool has_assert_in_a_loop(const Program& program) {
  const Placement placement(program.graph, program.header.dialect);
  return std::ranges::any_of(program.asserts,
                             [&](NodeId id) { return placement.loop_of(id) != kNoNode; });
}

}  // namespace

// Inlining can sink a load into a thread loop, against the thread rule. It can also leave a 10-411
// test with unused nodes, which cannot be tied to an assert in a loop. A nest has neither trouble.
Program inlined_for_listing(Program program) {
  if (!has_calls(program.graph)) return program;
  if (has_parallel_loops(program.graph) || has_assert_in_a_loop(program)) {
    const Parts parts = split(copy_of(program));
    if (can_delinearize(parts.kernel) && (!parts.checks || can_delinearize(*parts.checks)))
      return joined(parts);
  }
  return inline_calls(std::move(program));
}

PrintOptions in_execution_order(const Program& program) {
  const Graph& graph = program.graph;
  const Placement placement(graph, program.header.dialect);
  std::vector<NodeId> live;
  std::vector<NodeId> dead;
  for (NodeId id = 0; id < graph.size(); ++id) (placement.is_live(id) ? live : dead).push_back(id);

  PrintOptions options{execution_order(graph, placement, live)};
  for (NodeId id : options.order) {
    const size_t depth = placement.depth_of(placement.loop_of(id));
    options.depths.push_back(static_cast<uint16_t>(graph[id].op == Op::Range ? depth - 1 : depth));
  }
  options.order.insert(options.order.end(), dead.begin(), dead.end());
  options.depths.resize(options.order.size());
  return options;
}

}  // namespace uir
