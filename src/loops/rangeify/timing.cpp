#include "loops/rangeify/timing.h"

#include <algorithm>
#include <bit>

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
    const std::vector<size_t> rank = ranks();
    for (auto& [time, nodes] : plan_.due)
      std::ranges::sort(nodes, {}, [&](NodeId id) { return rank[id]; });
  }

 private:
  // An order with inputs first, and of those the larger temporaries last. Those then go straight
  // to their user, and the tiler can fuse the two.
  std::vector<size_t> ranks() const {
    std::vector<uint64_t> scale(graph_.size());  // of the largest temporary that a use reads
    std::vector<std::vector<NodeId>> inputs(graph_.size());
    std::vector<bool> has_user(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (plan_.lowering[id] == Lowering::Unused) continue;
      inputs[id] = inputs_of(id);
      std::ranges::reverse(inputs[id]);
      std::ranges::stable_sort(inputs[id], std::greater(), [&](NodeId x) { return scale[x]; });
      for (NodeId input : inputs[id]) has_user[input] = true;
      if (!inputs[id].empty()) scale[id] = scale[inputs[id].front()];
      if (has_kernel(id)) scale[id] = std::bit_floor(static_cast<uint64_t>(graph_[id].size()));
    }
    std::vector<size_t> rank(graph_.size());
    size_t count = 0;
    for (NodeId root = 0; root < graph_.size(); ++root) {
      for (std::vector<NodeId> path(has_user[root] ? 0 : 1, root); !path.empty();) {
        std::vector<NodeId>& left = inputs[path.back()];
        if (left.empty()) {
          if (rank[path.back()] == 0) rank[path.back()] = ++count;
          path.pop_back();
        } else {
          path.push_back(left.back());
          left.pop_back();
        }
      }
    }
    return rank;
  }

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
