// A kernel is the loops that fill one temporary or do one store. Going from users to operands, this
// tracks the distinct ways in which kernels walk each tensor. A tensor that is walked in one way,
// once, is fused. One that would be computed again and again is stored, and starts a new kernel.
#include "loops/rangeify/plan.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include "loops/rangeify/layout.h"
#include "loops/rangeify/timing.h"

namespace uir {
namespace {

// In simple ops for each element. Up to kCheap, computing again beats a trip through memory.
constexpr int kCheap = 4;
constexpr int kMaskCost = 6;
constexpr int kMathCost = 30;
constexpr size_t kMostWalks = 8;
// Each user of a view follows it to its source, so a longer chain is planned like any other op.
constexpr int kDeepestView = 32;
constexpr int64_t kLargestNestedTable = 1 << 16;

struct Walk {
  uint32_t path;         // equal for walks that visit the same elements at the same moments
  uint32_t kernel;       // the path that the kernel starts with
  bool repeats = false;  // it may visit an element many times
  bool bare = false;     // only reshapes lie between the kernel's destination and here
};
using Walks = absl::InlinedVector<Walk, 1>;

class Planner {
 public:
  Planner(const Nest& nest, const Timeline& timeline)
      : nest_(nest),
        graph_(nest.program.graph),
        timeline_(timeline),
        cost_(graph_.size()),
        is_table_(graph_.size()),
        view_depth_(graph_.size()) {
    plan_.lowering.assign(graph_.size(), Lowering::Unused);
  }

  Plan run() && {
    for (NodeId id = 0; id < graph_.size(); ++id) measure(id);
    for_each_statement(nest_.body, [&](NodeId id) {
      if (graph_[id].op != Op::Read) plan_.lowering[id] = Lowering::Kept;
    });
    for (NodeId value : observed_values(nest_.program)) observe(value);
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (plan_.lowering[id] != Lowering::Unused && plan_.lowering[id] != Lowering::Fused)
        decide(id);
    }
    time_kernels(nest_, timeline_, reads_own_results_, plan_);
    return std::move(plan_);
  }

 private:
  void measure(NodeId id) {
    const Node& node = graph_[id];
    if (node.is_scalar()) return;
    if (is_movement(node.op) && node.op != Op::Pad) {
      const NodeId source = node.operands[0];
      const int depth = view_depth_[source];
      const bool is_view = depth > 0 || graph_[source].is_scalar() || graph_[source].op == Op::Read;
      if (is_view && depth < kDeepestView) view_depth_[id] = static_cast<uint8_t>(depth + 1);
    }
    // Sharing can make a nest of stacks far larger than its text.
    const bool is_small = node.shape.size() == 1 || node.size() <= kLargestNestedTable;
    is_table_[id] =
        node.op == Op::Param ||
        (node.op == Op::Stack && is_small && std::ranges::all_of(node.operands, [&](NodeId x) {
           return graph_[x].is_scalar() || (is_table_[x] && graph_[x].op == Op::Stack);
         }));
    if (!is_elementwise(node.op) && (!is_movement(node.op) || node.op == Op::Expand)) return;
    int cost = node.op == Op::Pad     ? kMaskCost
               : is_math(node.op)     ? kMathCost
               : is_movement(node.op) ? 0
                                      : 1;
    for (NodeId operand : node.operands) cost += cost_[operand];
    cost_[id] = std::min(cost, kCheap + 1);
  }

  void observe(NodeId value) {
    const bool needs_kernel =
        !graph_[value].is_scalar() && !is_table_[value] && graph_[value].op != Op::Read;
    plan_.lowering[value] = needs_kernel ? Lowering::Stored : Lowering::Kept;
  }

  Walk new_kernel() {
    has_reduce_.push_back(false);
    const auto path = static_cast<uint32_t>(has_reduce_.size() - 1);
    return {path, path, false, true};
  }

  Walk turned(Walk walk, bool repeats) {
    return {new_kernel().path, walk.kernel, walk.repeats || repeats, false};
  }

  void use(NodeId id) {
    if (plan_.lowering[id] == Lowering::Unused) plan_.lowering[id] = Lowering::Kept;
  }

  void use(NodeId id, Walk walk, NodeId user) {
    use(id);
    // A user in a deeper loop asks on every trip.
    walk.repeats |= timeline_.home_of(user) != timeline_.home_of(id);
    // Moving the elements of a read or a constant costs nothing, however many users there are.
    for (; view_depth_[id] > 0 && plan_.lowering[id] != Lowering::Stored; use(id)) {
      plan_.lowering[id] = Lowering::Fused;
      const Layout layout = *layout_of(graph_, id);
      for (const Layout::Shift& shift : layout.shifts) use(shift.amount);
      walk = through(id, layout, walk);
      id = layout.source;
    }
    if (graph_[id].is_scalar()) return;
    if (graph_[id].op == Op::Read) {
      if (sees_own_results(id, walk)) reads_own_results_.insert(id);
      return;
    }
    Walks& walks = walks_[id];
    const auto same = std::ranges::find(walks, walk.path, &Walk::path);
    if (same == walks.end()) {
      if (walks.size() <= kMostWalks) walks.push_back(walk);
    } else {
      same->repeats |= walk.repeats;
      same->bare = false;
    }
  }

  void decide(NodeId id) {
    const Node& node = graph_[id];
    Walks walks = std::move(walks_[id]);
    walks_.erase(id);
    if (node.op == Op::Write) {
      const Walk walk = new_kernel();
      write_of_kernel_[walk.kernel] = id;
      for (NodeId operand : node.operands.first(2)) use(operand);
      use(value_of(node), walk, id);
    } else if (node.op == Op::Read || is_storage(node.op) || is_table_[id] || stays_scalar(node)) {
      for (NodeId operand : node.operands) use(operand);
      if (is_table_[id]) plan_.lowering[id] = Lowering::Table;
      if (node.op == Op::Read && !node.is_scalar()) plan_.lowering[id] = Lowering::Fused;
    } else {
      const bool own_kernel = node.is_scalar() || must_store(id, walks);
      if (own_kernel) walks = {new_kernel()};
      plan_.lowering[id] = node.is_scalar() ? Lowering::Picked
                           : own_kernel     ? Lowering::Stored
                                            : Lowering::Fused;
      pass_on(id, walks);
    }
  }

  bool stays_scalar(const Node& node) const {
    if (!node.is_scalar()) return false;
    if (node.operands.empty() || graph_[node.operands[0]].is_scalar()) return true;
    return node.op == Op::Index && is_table_[node.operands[0]] && node.operands.size() == 2;
  }

  // A store may read the memory that it is writing if each element reads only its own old value.
  bool sees_own_results(NodeId read, const Walk& walk) const {
    const auto write = write_of_kernel_.find(walk.kernel);
    if (write == write_of_kernel_.end()) return false;
    const Node& store = graph_[write->second];
    return storage_of(store) == storage_of(graph_[read]) &&
           (walk.path != walk.kernel || offset_of(store) != offset_of(graph_[read]));
  }

  bool must_store(NodeId id, const Walks& walks) {
    const char* reason = reason_to_store(id, walks);
    const Node& node = graph_[id];
    if (reason != nullptr) {
      plan_.decisions.push_back(
          {node.origin, fmt::format("({}) is stored: {}", spelling(node.op), reason)});
    } else if (node.origin.role == nullptr) {
      plan_.decisions.push_back(
          {node.origin, walks.size() == 1
                            ? "is fused into its user"
                            : fmt::format("is fused into {} users: that is cheaper than storing it",
                                          walks.size())});
    }
    return reason != nullptr;
  }

  const char* reason_to_store(NodeId id, const Walks& walks) const {
    const Node& node = graph_[id];
    if (plan_.lowering[id] == Lowering::Stored) return "an assert or %out needs all of it";
    if (node.op == Op::Stage) return "stage asks for that";
    if (walks.size() > kMostWalks) return "it is used in many different ways";
    if (node.op != Op::Pad && layout_of(graph_, id)) return nullptr;
    if (std::ranges::any_of(walks, &Walk::repeats)) return "each element is needed many times";
    const bool is_cheap = node.op != Op::Reduce && node.op != Op::Stack && cost_[id] <= kCheap;
    if (walks.size() > 1 && !is_cheap) return "its users would each compute it again";
    if (node.op == Op::Stack && !walks[0].bare) return "each operand needs loops of its own";
    if (node.op == Op::Reduce && has_reduce_[walks[0].kernel])
      return "its user already has a reduce";
    return nullptr;
  }

  void pass_on(NodeId id, const Walks& walks) {
    const Node& node = graph_[id];
    const std::optional<Layout> layout = layout_of(graph_, id);
    for (Walk walk : walks) {
      if (layout) {
        use(layout->source, through(id, *layout, walk), id);
        for (const Layout::Shift& shift : layout->shifts) use(shift.amount);
      } else if (node.op == Op::Stack) {
        spread(id, walk);
      } else if (node.op == Op::Reduce) {
        has_reduce_[walk.kernel] = true;
        use(node.operands[0], turned(walk, false), id);
      } else {
        walk.bare = false;
        for (NodeId operand : node.operands) use(operand, walk, id);
      }
    }
  }

  Walk through(NodeId id, const Layout& layout, Walk walk) {
    const Node& node = graph_[id];
    if (node.op == Op::Reshape) {
      walk.bare &= plan_.lowering[id] == Lowering::Fused;
      return walk;
    }
    // A fused pad computes something for each of its zeros. That is too much for a reduce.
    if (node.op == Op::Pad && plan_.lowering[id] == Lowering::Fused)
      has_reduce_[walk.kernel] = true;
    const bool grows = node.size() > graph_[layout.source].size();
    return turned(walk, grows && node.op != Op::Pad);
  }

  void spread(NodeId stack, Walk walk) {
    if (plan_.lowering[stack] == Lowering::Fused) plan_.lowering[stack] = Lowering::Spread;
    const auto write = write_of_kernel_.find(walk.kernel);
    const NodeId store = write == write_of_kernel_.end() ? kNoNode : write->second;
    for (NodeId operand : graph_[stack].operands) {
      Walk part = turned(new_kernel(), false);
      part.bare = true;
      if (store != kNoNode) write_of_kernel_[part.kernel] = store;
      use(operand, part, stack);
    }
  }

  const Nest& nest_;
  const Graph& graph_;
  const Timeline& timeline_;
  Plan plan_;
  std::vector<uint8_t> cost_;
  std::vector<bool> is_table_;
  std::vector<uint8_t> view_depth_;  // movement ops down to a read or a scalar; 0 if not a view
  absl::flat_hash_map<NodeId, Walks> walks_;
  std::vector<bool> has_reduce_;  // by kernel
  absl::flat_hash_map<uint32_t, NodeId> write_of_kernel_;
  std::set<NodeId> reads_own_results_;
};

}  // namespace

Plan plan_fusion(const Nest& nest, const Timeline& timeline) {
  return Planner(nest, timeline).run();
}

std::vector<NodeId> observed_values(const Program& program) {
  std::vector<NodeId> values;
  for (NodeId id : program.asserts) {
    for (NodeId operand : program.graph[id].operands) {
      values.push_back(beneath_reshapes(program.graph, operand));
    }
  }
  if (program.out != kNoNode) values.push_back(beneath_reshapes(program.graph, program.out));
  return values;
}

}  // namespace uir
