#include "emit/prepare/storage.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/prepare/plan.h"
#include "ir/error.h"
#include "ir/limits.h"
#include "lang/text/rules.h"
#include "loops/nest/coverage.h"

namespace uir::emit {
namespace {

constexpr int64_t kLargestLocal = 4096;
// For the kernel's own locals, and again for those of each of its loops.
constexpr int64_t kStackBudget = 32768;
constexpr int64_t kAlignment = 64;
// Sharing space within a loop costs an alloc its `restrict`, which a smaller one is not worth.
constexpr int64_t kLeastSharedInLoop = 1 << 20;
// A thread loop has fewer workers if their slices would take more than this.
constexpr int64_t kWorkersBudget = 256 << 20;
constexpr int64_t kMostWorkers = 64;

// The statements around an access, outermost first, and then the access.
using Path = std::vector<const Statement*>;

// First fit, in elements.
class Arena {
 public:
  int64_t take(int64_t length) {
    auto gap = gaps_.begin();
    while (gap->second < length) ++gap;
    const auto [start, room] = *gap;
    gaps_.erase(gap);
    if (room > length) gaps_[start + length] = room - length;
    size_ = std::max(size_, start + length);
    return start;
  }

  void give_back(int64_t start, int64_t length) {
    auto next = gaps_.lower_bound(start);
    if (next->first == start + length) {
      length += next->second;
      next = gaps_.erase(next);
    }
    if (next != gaps_.begin() && std::prev(next)->first + std::prev(next)->second == start) {
      std::prev(next)->second += length;
    } else {
      gaps_[start] = length;
    }
  }

  int64_t size() const { return size_; }

 private:
  std::map<int64_t, int64_t> gaps_{{0, INT64_MAX / 2}};
  int64_t size_ = 0;
};

class StoragePlanner {
 public:
  explicit StoragePlanner(const Plan& plan) : plan_(plan), graph_(plan.graph) {
    for (const auto& [kernel, allocs] : plan.gpu_memory.of_kernel) {
      for (const BlockAlloc& block : allocs)
        result_.allocations[block.alloc] = {StorageClass::Block, block.needs_zeros};
    }
    Path path;
    collect(plan.body, path);
  }

  Storage run() && {
    for (NodeId alloc : in_order_of_use_) place(alloc, accesses_[alloc]);
    for (const auto& [loop, bytes] : bytes_per_worker_) count_workers(loop, bytes);
    for (NodeId read : plan_.launches.saved_reads) {
      result_.allocations[read] = {.storage_class = StorageClass::Arena, .needs_zeros = false};
      lifetimes_.push_back({read, 0, plan_.timeline.finish()});
    }
    lay_out_arenas();
    return std::move(result_);
  }

 private:
  // When an alloc needs its place in an arena.
  struct Lifetime {
    NodeId alloc;
    Time start;
    Time end;
  };

  void collect(const Block& block, Path& path) {
    for (const Statement& statement : block) {
      path.push_back(&statement);
      const Node& node = graph_[statement.node];
      if (node.op != Op::Range && plan_.constants.storage.contains(storage_of(node))) {
        place_constant(storage_of(node), *path.front());
      } else if (node.op != Op::Range && graph_[storage_of(node)].op == Op::Alloc) {
        std::vector<Path>& paths = accesses_[storage_of(node)];
        if (paths.empty()) in_order_of_use_.push_back(storage_of(node));
        paths.push_back(path);
      }
      collect(statement.body, path);
      path.pop_back();
    }
  }

  void place_constant(NodeId storage, const Statement& first_user) {
    if (result_.allocations.contains(storage)) return;
    const int64_t width = bytes_of(graph_[storage].dtype);
    result_.allocations[storage] = {.storage_class = StorageClass::Constant,
                                    .needs_zeros = false,
                                    .offset = result_.weights_bytes / width};
    result_.weights_bytes += aligned_length(storage) * width;
    result_.constants.push_back(storage);
    declare_pointer(storage, first_user);
  }

  // For a GPU it is the host that does, once for all launches.
  void declare_pointer(NodeId storage, const Statement& first_user) {
    if (!plan_.target.is_gpu) result_.declared_before[first_user.node].push_back(storage);
  }

  bool is_filled_at(size_t depth, NodeId alloc, const std::vector<Path>& paths) const {
    Path statements;
    for (const Path& path : paths) {
      if (statements.empty() || statements.back() != path[depth]) statements.push_back(path[depth]);
    }
    return fills_before_reading(graph_, statements, alloc);
  }

  // The depth of the block at whose start the alloc is zeros: the top, or its thread loop's body.
  size_t zeroed_depth(NodeId alloc) const {
    const auto thread = plan_.nest.private_allocs.find(alloc);
    return thread == plan_.nest.private_allocs.end() ? 0 : plan_.depth_of(thread->second);
  }

  int64_t bytes_in(NodeId alloc) const {
    return graph_[alloc].size() * bytes_of(graph_[alloc].dtype);
  }

  int64_t aligned_length(NodeId alloc) const {
    const int64_t unit = kAlignment / bytes_of(graph_[alloc].dtype);
    return (graph_[alloc].size() + unit - 1) / unit * unit;
  }

  void place(NodeId alloc, const std::vector<Path>& paths) {
    if (result_.allocations.contains(alloc)) return;
    const Path& first = paths.front();
    const size_t shared = std::ranges::mismatch(first, paths.back()).in1 - first.begin();
    const size_t innermost = std::min(shared, first.size() - 1);
    Allocation& allocation = result_.allocations[alloc];
    allocation.needs_zeros = !is_filled_at(innermost, alloc, paths);
    size_t depth = allocation.needs_zeros ? zeroed_depth(alloc) : innermost;

    const int64_t bytes = bytes_in(alloc);
    int64_t& stack = stack_bytes_[depth == 0 ? nullptr : first.front()];
    // A lone element is as good as a register, and costs the stack nothing to speak of.
    const bool is_small =
        graph_[alloc].size() == 1 || (bytes <= kLargestLocal && stack + bytes <= kStackBudget);
    if (is_small && (!plan_.target.is_gpu || plan_.launches.share_a_thread(
                                                 first[depth]->node, paths.back()[depth]->node))) {
      stack += bytes;
      result_.declared_before[first[depth]->node].push_back(alloc);
    } else {
      depth = place_in_arena(alloc, first, paths.back(), depth);
    }
    allocation.scope = depth == 0 ? kNoNode : first[depth - 1]->node;
  }

  // Returns the depth of the block in which it holds its place.
  size_t place_in_arena(NodeId alloc, const Path& first, const Path& last, size_t depth) {
    Allocation& allocation = result_.allocations[alloc];
    allocation.storage_class = StorageClass::Arena;
    declare_pointer(alloc, *first.front());
    if (allocation.needs_zeros) result_.zeroed_before[first[depth]->node].push_back(alloc);
    if (zeroed_depth(alloc) > 0 &&
        graph_[plan_.nest.private_allocs.at(alloc)].axis() == Axis::Thread) {
      allocation.storage_class = StorageClass::PerWorker;
      allocation.slice = aligned_length(alloc);
      bytes_per_worker_[plan_.nest.private_allocs.at(alloc)] += bytes_in(alloc);
    }
    // Threads are at different statements at one time, so nothing is shared within their loop.
    const size_t outside_threads =
        std::ranges::find_if(
            first,
            [&](const Statement* statement) { return plan_.is_loop(*statement, Axis::Thread); }) -
        first.begin();
    depth = bytes_in(alloc) < kLeastSharedInLoop || plan_.target.is_gpu
                ? 0
                : std::min(depth, outside_threads);
    lifetimes_.push_back(
        {alloc, plan_.timeline.time_of(first[depth]->node), plan_.end_of(*last[depth])});
    return depth;
  }

  void count_workers(NodeId loop, int64_t bytes_each) {
    const int64_t most = std::clamp<int64_t>(kWorkersBudget / bytes_each, 1, kMostWorkers);
    const int64_t trips = plan_.most_trips(loop);
    result_.workers[loop] = {std::min(most, trips), trips > most};
  }

  int64_t length_in_arena(NodeId alloc) const {
    if (result_.allocations.at(alloc).slice == 0) return aligned_length(alloc);
    return aligned_length(alloc) * result_.workers.at(plan_.nest.private_allocs.at(alloc)).count;
  }

  void lay_out_arenas() {
    std::ranges::stable_sort(lifetimes_, {}, &Lifetime::start);
    std::map<DType, Arena> arenas;
    std::multimap<Time, NodeId> live;  // by when each ends
    for (const auto& [alloc, start, end] : lifetimes_) {
      for (; !live.empty() && live.begin()->first < start; live.erase(live.begin())) {
        const NodeId dead = live.begin()->second;
        arenas[graph_[dead].dtype].give_back(result_.allocations[dead].offset,
                                             length_in_arena(dead));
      }
      Arena& arena = arenas[graph_[alloc].dtype];
      result_.allocations[alloc].offset = arena.take(length_in_arena(alloc));
      result_.arena_sizes[graph_[alloc].dtype] = arena.size();
      live.emplace(end, alloc);
      require_linkable(alloc);
    }
  }

  void require_linkable(NodeId latest) const {
    int64_t total = 0;
    for (const auto& [dtype, size] : result_.arena_sizes) total += size * bytes_of(dtype);
    if (total <= limits::kScratchBytes) return;
    throw InvalidInput(graph_[latest].origin, rule::kLimits,
                       fmt::format("the C would need {} bytes of scratch, and the limit is {}",
                                   total, limits::kScratchBytes));
  }

  const Plan& plan_;
  const Graph& graph_;
  Storage result_;
  std::map<NodeId, std::vector<Path>> accesses_;
  std::vector<NodeId> in_order_of_use_;
  std::map<const Statement*, int64_t> stack_bytes_;
  std::map<NodeId, int64_t> bytes_per_worker_;  // by thread loop
  std::vector<Lifetime> lifetimes_;
};

}  // namespace

bool Storage::may_alias(NodeId storage) const {
  const Allocation& allocation = entry_of(allocations, storage);
  return allocation.storage_class != StorageClass::Local && allocation.scope != kNoNode;
}

Storage plan_storage(const Plan& plan) { return StoragePlanner(plan).run(); }

}  // namespace uir::emit
