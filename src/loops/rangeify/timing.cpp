#include "loops/rangeify/timing.h"

#include <algorithm>

#include "loops/rangeify/layout.h"

namespace uir {
namespace {

// Temporaries are filled just before a statement, so each time has two moments.
using Moment = uint64_t;
Moment before(Time time) { return Moment{time} * 2; }
Moment during(Time time) { return before(time) + 1; }

struct Span {
  Moment first = UINT64_MAX;
  Moment last = 0;

  static Span at(Moment moment) { return {moment, moment}; }
  void include(Span other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

class Timer {
 public:
  Timer(const Nest& nest, const Timeline& timeline, Plan& plan)
      : graph_(nest.program.graph),
        timeline_(timeline),
        plan_(plan),
        ready_(graph_.size()),
        deadline_(graph_.size(), kNever),
        uses_(graph_.size()) {
    for (NodeId value : observed_values(nest.program))
      uses_[value].first = before(timeline.finish());
  }

  void run(const std::set<NodeId>& reads_own_results) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (plan_.lowering[id] != Lowering::Unused) find_window(id);
    }
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (plan_.lowering[id] == Lowering::Unused) continue;
      if (is_tensor_read(id) && needs_copy(id, reads_own_results.contains(id))) store_read(id);
      const Span evaluated = settle(id);
      for (NodeId input : inputs_of(id)) uses_[input].include(evaluated);
    }
    for (auto& [time, nodes] : plan_.due) std::ranges::reverse(nodes);
  }

 private:
  bool is_tensor_read(NodeId id) const {
    return graph_[id].op == Op::Read && !graph_[id].is_scalar();
  }
  bool has_kernel(NodeId id) const {
    return plan_.lowering[id] == Lowering::Stored || plan_.lowering[id] == Lowering::Picked;
  }

  // A stack of taps goes straight to their source, and a sum or patchwork to the insides of its
  // pads.
  std::vector<NodeId> inputs_of(NodeId id) const {
    const Node& node = graph_[id];
    if (node.op == Op::Stack) {
      if (const auto layout = layout_of(graph_, id)) return {layout->source};
    }
    if (const auto found = plan_.patchworks.find(id); found != plan_.patchworks.end()) {
      std::vector<NodeId> values;
      for (const Patchwork::Patch& patch : found->second.patches) values.push_back(patch.value);
      return values;
    }
    const auto sum = plan_.sparse_sums.find(id);
    if (sum == plan_.sparse_sums.end()) return {node.operands.begin(), node.operands.end()};
    std::vector<NodeId> insides;
    for (NodeId term : sum->second) insides.push_back(inside_of(graph_, term));
    return insides;
  }

  // A node can be computed from ready_ on, and should be before the statement at deadline_.
  void find_window(NodeId id) {
    if (timeline_.time_of(id) != kNever) {
      ready_[id] = timeline_.time_of(id) + 1;
      if (is_tensor_read(id)) deadline_[id] = timeline_.overwritten_at(id);
      return;
    }
    for (NodeId input : inputs_of(id)) {
      ready_[id] = std::max(ready_[id], ready_[input]);
      if (!has_kernel(input)) deadline_[id] = std::min(deadline_[id], deadline_[input]);
    }
  }

  bool needs_copy(NodeId read, bool reads_own_results) const {
    const Time overwritten = timeline_.overwritten_at(read);
    if (overwritten == kNever) return false;
    return uses_[read].last > (reads_own_results ? before(overwritten) : during(overwritten));
  }

  void store_read(NodeId id) {
    plan_.lowering[id] = Lowering::Stored;
    plan_.decisions.push_back(
        {graph_[id].origin, "is copied: its memory is overwritten while it is still needed"});
  }

  // The moments at which the node's inputs are needed.
  Span settle(NodeId id) {
    if (timeline_.time_of(id) != kNever) return Span::at(during(timeline_.time_of(id)));
    if (!has_kernel(id)) return uses_[id];
    const NodeId home = timeline_.home_of(id);
    Time time = timeline_.lifted(static_cast<Time>(uses_[id].first / 2), home);
    const Time deadline = deadline_[id];
    if (deadline >= ready_[id] && timeline_.lifted(deadline, home) == deadline) {
      time = std::min(time, deadline);
    }
    plan_.due[time].push_back(id);
    return Span::at(before(time));
  }

  const Graph& graph_;
  const Timeline& timeline_;
  Plan& plan_;
  std::vector<Time> ready_;
  std::vector<Time> deadline_;
  std::vector<Span> uses_;
};

}  // namespace

void time_kernels(const Nest& nest, const Timeline& timeline,
                  const std::set<NodeId>& reads_own_results, Plan& plan) {
  Timer(nest, timeline, plan).run(reads_own_results);
}

}  // namespace uir
