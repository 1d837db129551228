#include "loops/nest/listing_order.h"

#include "ir/copy.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "loops/nest/delinearize.h"
#include "loops/nest/linearize.h"

namespace uir {

// Inlining can sink a load into a thread loop, against the thread rule. Linearize sees to that.
Program inlined_for_listing(Program program) {
  bool has_calls = false;
  bool has_threads = false;
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    const Node& node = program.graph[id];
    has_calls |= node.op == Op::Call;
    has_threads |= node.op == Op::Range && node.axis() == Axis::Thread;
  }
  if (has_calls && has_threads) {
    const Nest nest = linearize(copy_of(program));
    if (can_delinearize(nest)) return delinearize(nest);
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
