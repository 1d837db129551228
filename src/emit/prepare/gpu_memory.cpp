#include "emit/prepare/gpu_memory.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "emit/prepare/plan.h"
#include "ir/post_order.h"
#include "loops/nest/accesses.h"
#include "loops/nest/coverage.h"

namespace uir::emit {
namespace {

// The S for which the access lies in the S elements from `counter * S` on, or 0.
int64_t slice_of(const Graph& graph, Bounds& bounds, NodeId access, NodeId counter) {
  if (counter == kNoNode) return 0;
  const Linear offset = linear_form(graph, offset_of(graph[access]));
  const int64_t stride = offset.scale_of(counter);
  const Interval room{0, stride - width_of(graph, graph[access])};
  return bounds_of(offset.without(counter), bounds).within(room) ? stride : 0;
}

// The same, where the threads' slices start again after every `threads` of them.
int64_t stripe_of(const Graph& graph, Bounds& bounds, NodeId access, NodeId thread) {
  if (thread == kNoNode) return 0;
  const Linear offset = linear_form(graph, offset_of(graph[access]));
  const int64_t stride = offset.scale_of(thread);
  const int64_t round = stride * (bounds.of(thread).hi + 1);
  if (round <= 0) return 0;
  Linear rest = offset.without(thread);
  std::erase_if(rest.terms, [&](const Linear::Term& term) { return term.scale % round == 0; });
  rest.constant %= round;
  return bounds_of(rest, bounds).within({0, stride - width_of(graph, graph[access])}) ? stride : 0;
}

// An access of a kernel to its shared memory.
struct Touch {
  NodeId alloc;
  bool writes;
  int64_t slice;  // these two, if it keeps to its thread's
  int64_t stripe;

  bool conflicts_with(const Touch& other) const {
    return alloc == other.alloc && (writes || other.writes) &&
           (stripe == 0 || stripe != other.stripe);
  }
  friend auto operator<=>(const Touch&, const Touch&) = default;
};
using Touches = std::set<Touch>;

class BlockMemory {
 public:
  BlockMemory(const Nest& nest, Bounds& bounds, const Statement& kernel)
      : nest_(nest), graph_(nest.program.graph), bounds_(bounds), kernel_(kernel) {
    collect(kernel, kNoNode);
  }

  // For each access to shared memory, the local loop around it, or kNoNode.
  const std::map<NodeId, NodeId>& phases() const { return phases_; }

  std::vector<BlockAlloc> allocs() const {
    std::vector<BlockAlloc> found;
    for (const Touch& touch : touches_in(kernel_)) {
      if (found.empty() || found.back().alloc != touch.alloc)
        found.push_back({touch.alloc, touch.slice, !is_filled(touch.alloc)});
      if (found.back().per_thread != touch.slice) found.back().per_thread = 0;
    }
    return found;
  }

  // `pending` is what some thread may still be doing.
  void place_barriers(const Block& block, Touches& pending, std::set<NodeId>& barriers) const {
    for (const Statement& statement : block) {
      const Node& node = graph_[statement.node];
      const Touches touches = touches_in(statement);
      if (node.op == Op::Range && !is_phase(node.axis())) {
        const Interval trips = bounds_.of(node.operands[0]);
        Touches if_skipped = trips.lo < 1 ? pending : Touches();
        if (trips.hi > 1) pending.insert(touches.begin(), touches.end());
        place_barriers(statement.body, pending, barriers);
        pending.merge(if_skipped);
        continue;
      }
      const auto must_wait = [&](const Touch& touch) {
        return std::ranges::any_of(pending,
                                   [&](const Touch& other) { return touch.conflicts_with(other); });
      };
      if (std::ranges::any_of(touches, must_wait)) {
        barriers.insert(statement.node);
        pending.clear();
      }
      pending.insert(touches.begin(), touches.end());
    }
  }

 private:
  void collect(const Statement& statement, NodeId phase) {
    const Node& node = graph_[statement.node];
    if (node.op != Op::Range) {
      if (nest_.private_allocs.contains(storage_of(node))) phases_[statement.node] = phase;
      return;
    }
    for (const Statement& inner : statement.body)
      collect(inner, node.axis() == Axis::Local ? statement.node : phase);
  }

  Touches touches_in(const Statement& statement) const {
    Touches touches;
    for (NodeId id : accesses_in(graph_, statement)) {
      if (!phases_.contains(id)) continue;
      touches.insert({storage_of(graph_[id]), graph_[id].op == Op::Write,
                      slice_of(graph_, bounds_, id, phases_.at(id)),
                      stripe_of(graph_, bounds_, id, phases_.at(id))});
    }
    return touches;
  }

  // Whether it is written before it is read, in the innermost block that has all its accesses.
  bool is_filled(NodeId alloc) const {
    std::vector<const Statement*> users{&kernel_};
    while (users.size() == 1 && !users.front()->body.empty()) {
      const Block& body = users.front()->body;
      users.clear();
      for (const Statement& statement : body) {
        if (std::ranges::count(touches_in(statement), alloc, &Touch::alloc) != 0)
          users.push_back(&statement);
      }
    }
    return fills_before_reading(graph_, users, alloc);
  }

  const Nest& nest_;
  const Graph& graph_;
  Bounds& bounds_;
  const Statement& kernel_;
  std::map<NodeId, NodeId> phases_;
};

class MemoryPlanner {
 public:
  MemoryPlanner(const Plan& plan, Offsets& offsets)
      : plan_(plan), graph_(plan.graph), offsets_(offsets) {}

  GpuMemory run() && {
    visit(plan_.body);
    return std::move(result_);
  }

 private:
  void visit(const Block& block) {
    for (const Statement& statement : block) {
      if (plan_.is_loop(statement, Axis::Device) && has_only_kernels(statement) &&
          reads_nothing_from_outside(statement))
        plan_devices(statement);
      plan_.is_loop(statement, Axis::Global) ? plan_kernel(statement) : visit(statement.body);
    }
  }

  void count_from_slice(NodeId access, NodeId counter, int64_t stride) {
    Linear& offset = offsets_[plan_.timeline.time_of(access)];
    if (stride != 0 && !plan_.runs_once(counter)) offset = offset - Linear::atom(counter) * stride;
  }

  void plan_kernel(const Statement& kernel) {
    const BlockMemory memory(plan_.nest, plan_.bounds, kernel);
    const std::vector<BlockAlloc>& allocs = result_.of_kernel[kernel.node] = memory.allocs();
    for (const auto& [access, phase] : memory.phases()) {
      const auto alloc = std::ranges::find(allocs, storage_of(graph_[access]), &BlockAlloc::alloc);
      count_from_slice(access, phase, alloc->per_thread);
    }
    Touches zeroing;
    for (const BlockAlloc& alloc : allocs) {
      if (alloc.needs_zeros && alloc.per_thread == 0) zeroing.insert({alloc.alloc, true, 0, 0});
    }
    memory.place_barriers(kernel.body, zeroing, result_.barriers);
  }

  bool has_only_kernels(const Statement& loop) const {
    return std::ranges::all_of(loop.body, [&](const Statement& inner) {
      return plan_.is_loop(inner, Axis::Global) ||
             (plan_.is_loop(inner) && has_only_kernels(inner));
    });
  }

  bool reads_nothing_from_outside(const Statement& loop) const {
    absl::flat_hash_set<NodeId> seen;
    for_each_statement(loop.body, [&](NodeId root) {
      post_order(
          graph_, root, [&](NodeId id) { return seen.contains(id); },
          [&](NodeId id) { seen.insert(id); });
    });
    return std::ranges::none_of(
        seen, [&](NodeId id) { return graph_[id].op == Op::Read && plan_.depth_of(id) == 0; });
  }

  void plan_devices(const Statement& loop) {
    std::vector<NodeId> accesses = accesses_in(graph_, loop);
    std::erase_if(accesses, [&](NodeId id) {
      return plan_.nest.private_allocs.contains(storage_of(graph_[id]));
    });
    std::map<NodeId, DeviceCopy> copies;
    for (NodeId id : accesses) {
      const NodeId storage = storage_of(graph_[id]);
      if (graph_[storage].op != Op::Buffer || plan_.constants.storage.contains(storage)) return;
      const int64_t shard = slice_of(graph_, plan_.bounds, id, loop.node);
      DeviceCopy& copy = copies.try_emplace(storage, DeviceCopy{storage, shard}).first->second;
      if (copy.shard != shard || shard * plan_.most_trips(loop.node) > graph_[storage].size())
        copy.shard = 0;
      copy.is_written |= graph_[id].op == Op::Write;
      if (copy.is_written && copy.shard == 0) return;
    }
    for (NodeId id : accesses)
      count_from_slice(id, loop.node, copies.at(storage_of(graph_[id])).shard);
    for (const auto& [buffer, copy] : copies) result_.of_device_loop[loop.node].push_back(copy);
  }

  const Plan& plan_;
  const Graph& graph_;
  Offsets& offsets_;
  GpuMemory result_;
};

}  // namespace

GpuMemory plan_gpu_memory(const Plan& plan, Offsets& offsets) {
  return MemoryPlanner(plan, offsets).run();
}

KernelBytes bytes_of_kernel(const Nest& nest, Bounds& bounds, const Statement& kernel) {
  constexpr int64_t kAlignment = 32;
  KernelBytes bytes;
  for (const BlockAlloc& block : BlockMemory(nest, bounds, kernel).allocs()) {
    const Node& alloc = nest.program.graph[block.alloc];
    bytes.per_thread += block.per_thread * bytes_of(alloc.dtype);
    if (block.per_thread == 0)
      bytes.shared +=
          (alloc.size() * bytes_of(alloc.dtype) + kAlignment - 1) / kAlignment * kAlignment;
  }
  return bytes;
}

}  // namespace uir::emit
