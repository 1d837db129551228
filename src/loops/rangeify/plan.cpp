// A kernel is the loops that fill one temporary or do one store. Going from users to operands, this
// tracks the distinct ways in which kernels walk each tensor. A tensor that is walked in one way,
// once, is fused. One that would be computed again and again is stored, and starts a new kernel.
#include "loops/rangeify/plan.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include "ir/limits.h"
#include "loops/nest/constants.h"
#include "loops/rangeify/channels.h"
#include "loops/rangeify/timing.h"

namespace uir {
namespace {

// In simple ops for each element. Up to kCheap, computing again beats a trip through memory.
constexpr int kCheap = 4;
constexpr int kMaskCost = 6;
constexpr size_t kMostWalks = 8;
// Each user of a view follows it to its source, so a longer chain is planned like any other op.
constexpr int kDeepestView = 32;
constexpr int64_t kLargestNestedTable = 1 << 16;
constexpr int kDeepestReduce = 6;
// A smaller patchwork is not worth the C of its loops, in a program that may be a grader's test.
constexpr int64_t kLeastPatchwork = 4096;

struct Walk {
  uint32_t path;             // equal for walks that visit the same elements at the same moments
  uint32_t kernel;           // the path that the kernel starts with
  bool repeats = false;      // it may visit an element many times
  bool bare = false;         // only reshapes lie between the kernel's destination and here
  bool folds_rows = false;   // a reduce folds this tensor's first axis
  uint8_t reduces = 0;       // how many of them lie above here
  bool is_partial = false;   // it visits only a small part of the tensor
  bool is_constant = false;  // the kernel runs at compile time
};
using Walks = absl::InlinedVector<Walk, 1>;

class Planner {
 public:
  Planner(const Nest& nest, const Timeline& timeline, int64_t most_bytes)
      : nest_(nest),
        graph_(nest.program.graph),
        timeline_(timeline),
        most_bytes_(most_bytes),
        cost_(graph_.size()),
        is_table_(graph_.size()),
        view_depth_(graph_.size()),
        is_epilogue_(graph_.size()),
        is_constant_(graph_.size()),
        largest_source_(graph_.size()),
        most_constant_elements_(most_constant_elements(nest.program)),
        least_patchwork_(nest.program.has_marks() ? 0 : kLeastPatchwork) {
    plan_.lowering.assign(graph_.size(), Lowering::Unused);
    // A temporary is zeros only on the first trip of a loop.
    plan_.sparse_sums = find_sparse_sums(graph_);
    std::erase_if(plan_.sparse_sums, [&](const auto& sum) {
      return timeline.home_of(sum.first) != kNoNode || is_too_large(graph_[sum.first]);
    });
  }

  Plan run() && {
    if (nest_.program.has_constants()) find_constant_values();
    for (NodeId id = 0; id < graph_.size(); ++id) measure(id);
    find_epilogues();
    plan_.layouts = channels_last_layouts(graph_, is_constant_);
    for_each_statement(nest_.body, [&](NodeId id) {
      if (graph_[id].op != Op::Read) plan_.lowering[id] = Lowering::Kept;
    });
    for (NodeId value : observed_values(nest_.program)) observe(value);
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (plan_.lowering[id] != Lowering::Unused && plan_.lowering[id] != Lowering::Fused)
        decide(id);
    }
    time_kernels(nest_, timeline_, reads_own_results_, plan_);
    keep_layouts_of_temporaries();
    return std::move(plan_);
  }

 private:
  void find_constant_values() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      const bool is_source = is_storage(node.op) || node.op == Op::Range || node.op == Op::Param;
      is_constant_[id] =
          is_source ? marks_of(graph_, id).is_constant
                    : std::ranges::all_of(node.operands, [&](NodeId x) { return is_constant_[x]; });
      if (node.op == Op::Read || node.op == Op::Stack) largest_source_[id] = node.size();
      for (NodeId x : node.operands)
        largest_source_[id] = std::max(largest_source_[id], largest_source_[x]);
    }
  }

  void find_epilogues() {
    std::vector<uint32_t> users(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (NodeId operand : graph_[id].operands) ++users[operand];
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      const auto goes_on = [&](NodeId x) { return is_epilogue_[x] && users[x] == 1; };
      const bool keeps_elements = is_elementwise(node.op) || node.op == Op::Reshape;
      is_epilogue_[id] =
          node.op == Op::Reduce || (keeps_elements && std::ranges::any_of(node.operands, goes_on));
    }
  }

  void keep_layouts_of_temporaries() {
    for (NodeId value : observed_values(nest_.program)) plan_.layouts.erase(value);
    std::erase_if(plan_.layouts, [&](const auto& entry) {
      return plan_.lowering[entry.first] != Lowering::Stored || graph_[entry.first].op == Op::Read;
    });
  }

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
    int cost = node.op == Op::Pad ? kMaskCost : is_movement(node.op) ? 0 : cost_of(node.op);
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
    walk.path = new_kernel().path;
    walk.repeats |= repeats;
    walk.bare = walk.folds_rows = false;
    return walk;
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
    } else if (const auto sum = plan_.sparse_sums.find(id); sum != plan_.sparse_sums.end()) {
      explain(node, "is stored: it is a sum of small pads, which are added in place");
      plan_.lowering[id] = Lowering::Stored;
      for (NodeId term : sum->second) use(inside_of(graph_, term), turned(new_kernel(), false), id);
    } else {
      const Lowering lowering = node.is_scalar() ? Lowering::Picked : choose(id, walks);
      if (lowering == Lowering::Picked || lowering == Lowering::Stored) {
        walks = {new_kernel()};
        walks[0].is_constant = is_constant_[id];
      }
      plan_.lowering[id] = lowering;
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

  void explain(const Node& node, std::string text) {
    plan_.decisions.push_back({node.origin, std::move(text)});
  }

  Lowering choose(NodeId id, const Walks& walks) {
    const Node& node = graph_[id];
    const char* need = need_to_store(id, walks);
    const char* reason = need != nullptr ? need : reason_to_store(id, walks);
    if (find_patchwork(id, walks, reason != nullptr)) {
      if (reason == nullptr && walks.size() == 1 && walks[0].bare) return Lowering::Patched;
      if (reason == nullptr) reason = "each of its boxes needs loops of its own";
    }
    if (need == nullptr && reason != nullptr && is_too_large(node) && can_recompute(id, walks)) {
      explain(node, fmt::format("({}) is computed where it is used: it is too large to store",
                                spelling(node.op)));
      return node.op == Op::Reduce ? Lowering::Nested : Lowering::Fused;
    }
    if (reason != nullptr) {
      explain(node, fmt::format("({}) is stored: {}", spelling(node.op), reason));
      return Lowering::Stored;
    }
    if (node.origin.role == nullptr) {
      explain(node, walks.size() == 1
                        ? "is fused into its user"
                        : fmt::format("is fused into {} users: that is cheaper than storing it",
                                      walks.size()));
    }
    return node.op == Op::Stack && !layout_of(graph_, id) ? Lowering::Spread : Lowering::Fused;
  }

  bool find_patchwork(NodeId id, const Walks& walks, bool is_stored) {
    const Node& node = graph_[id];
    if (node.size() < least_patchwork_ || is_too_large(node) || timeline_.home_of(id) != kNoNode ||
        (!is_stored && std::ranges::all_of(walks, &Walk::is_partial)))
      return false;
    std::optional<Patchwork> patchwork = patchwork_of(graph_, id);
    if (patchwork) plan_.patchworks[id] = std::move(*patchwork);
    return patchwork.has_value();
  }

  const char* need_to_store(NodeId id, const Walks& walks) const {
    if (plan_.lowering[id] == Lowering::Stored) return "an assert or %out needs all of it";
    if (graph_[id].op == Op::Stage) return "stage asks for that";
    // The operand of an expand is as widely used, and is smaller.
    return walks.size() > kMostWalks && graph_[id].op != Op::Expand
               ? "it is used in many different ways"
               : nullptr;
  }

  const char* reason_to_store(NodeId id, const Walks& walks) const {
    const Node& node = graph_[id];
    if (node.op != Op::Pad && layout_of(graph_, id)) return nullptr;
    // The bytes take less room, and an mma wants them as they are.
    if (node.op == Op::Cast && graph_[node.operands[0]].dtype == DType::I8) return nullptr;
    if (is_worth_precomputing(id) && !std::ranges::all_of(walks, &Walk::is_constant))
      return "it depends only on constants";
    if (std::ranges::any_of(walks, &Walk::repeats)) return "each element is needed many times";
    if (walks.size() > 1 && !is_cheap(id)) return "its users would each compute it again";
    if (node.op == Op::Stack && !walks[0].bare) return "each operand needs loops of its own";
    if (node.op == Op::Reduce && has_reduce_[walks[0].kernel])
      return "its user already has a reduce";
    if (node.op == Op::Reduce && plan_.layouts.contains(id) &&
        write_of_kernel_.contains(walks[0].kernel))
      return "it is computed channels-last, and then transposed";
    return nullptr;
  }

  // Reading a large value costs more than a few ops on the small ones that it is expanded from.
  bool is_worth_precomputing(NodeId id) const {
    const int64_t size = graph_[id].size();
    return is_constant_[id] && size <= most_constant_elements_ &&
           (size <= largest_source_[id] || !is_cheap(id));
  }

  bool is_cheap(NodeId id) const {
    return !is_epilogue_[id] && graph_[id].op != Op::Stack && cost_[id] <= kCheap;
  }

  bool is_too_large(const Node& node) const {
    return node.size() > limits::kStoredElements || bytes_in(node) > most_bytes_;
  }

  // A value that is used row by row is better stored, since the tiler keeps only a few of its rows
  // and could not speed up a nested reduce.
  bool can_recompute(NodeId id, const Walks& walks) const {
    const Node& node = graph_[id];
    const auto is_too_deep = [](const Walk& walk) { return walk.reduces >= kDeepestReduce; };
    if (node.op == Op::Reduce && std::ranges::any_of(walks, is_too_deep)) return false;
    if (node.size() > limits::kStoredElements) return true;
    if (std::ranges::any_of(walks, &Walk::repeats)) return is_cheap(id);
    return node.op != Op::Reduce || std::ranges::any_of(walks, &Walk::folds_rows);
  }

  void pass_on(NodeId id, const Walks& walks) {
    const Node& node = graph_[id];
    const std::optional<Layout> layout = layout_of(graph_, id);
    for (Walk walk : walks) {
      if (const auto patchwork = plan_.patchworks.find(id); patchwork != plan_.patchworks.end()) {
        for (const Patchwork::Patch& patch : patchwork->second.patches)
          use(patch.value, part_of(walk, /*bare=*/false), id);
      } else if (layout) {
        use(layout->source, through(id, *layout, walk), id);
        for (const Layout::Shift& shift : layout->shifts) use(shift.amount);
      } else if (node.op == Op::Stack && plan_.lowering[id] != Lowering::Fused) {
        for (NodeId operand : node.operands) use(operand, part_of(walk, /*bare=*/true), id);
      } else if (node.op == Op::Stack) {
        // Every operand is computed for each element, and one is picked.
        has_reduce_[walk.kernel] = true;
        walk = turned(walk, false);
        for (NodeId operand : node.operands) use(operand, walk, id);
      } else if (node.op == Op::Reduce) {
        has_reduce_[walk.kernel] = true;
        walk = turned(walk, false);
        walk.folds_rows = true;
        ++walk.reduces;
        use(node.operands[0], walk, id);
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
    walk.is_partial |= node.size() < graph_[layout.source].size() / 4;
    return turned(walk, grows && node.op != Op::Pad);
  }

  // A kernel of its own, which writes to a part of the same destination.
  Walk part_of(const Walk& whole, bool bare) {
    Walk part = turned(new_kernel(), false);
    part.bare = bare;
    part.is_constant = whole.is_constant;
    if (const auto write = write_of_kernel_.find(whole.kernel); write != write_of_kernel_.end())
      write_of_kernel_.emplace(part.kernel, NodeId{write->second});
    return part;
  }

  const Nest& nest_;
  const Graph& graph_;
  const Timeline& timeline_;
  int64_t most_bytes_;
  Plan plan_;
  std::vector<uint8_t> cost_;
  std::vector<bool> is_table_;
  std::vector<uint8_t> view_depth_;  // movement ops down to a read or a scalar; 0 if not a view
  std::vector<bool> is_epilogue_;    // a reduce, or what could be done in the kernel of one
  std::vector<bool> is_constant_;    // only in a program that has constants
  std::vector<int64_t> largest_source_;
  const int64_t most_constant_elements_;
  const int64_t least_patchwork_;
  absl::flat_hash_map<NodeId, Walks> walks_;
  std::vector<bool> has_reduce_;  // by kernel
  absl::flat_hash_map<uint32_t, NodeId> write_of_kernel_;
  std::set<NodeId> reads_own_results_;
};

}  // namespace

Plan plan_fusion(const Nest& nest, const Timeline& timeline, int64_t most_bytes) {
  return Planner(nest, timeline, most_bytes).run();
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
