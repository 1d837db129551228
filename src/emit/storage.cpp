#include "emit/storage.h"

#include <algorithm>

#include <fmt/core.h>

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
  StoragePlanner(const Nest& nest, const Block& body) : nest_(nest), graph_(nest.program.graph) {
    Path path;
    collect(body, path);
  }

  StoragePlan run() && {
    for (NodeId alloc : in_order_of_use_) place(alloc, accesses_[alloc]);
    return std::move(plan_);
  }

 private:
  void collect(const Block& block, Path& path) {
    for (const Statement& statement : block) {
      path.push_back(&statement);
      const Node& node = graph_[statement.node];
      if (node.op != Op::Range && graph_[storage_of(node)].op == Op::Alloc) {
        std::vector<Path>& paths = accesses_[storage_of(node)];
        if (paths.empty()) in_order_of_use_.push_back(storage_of(node));
        paths.push_back(path);
      }
      collect(statement.body, path);
      path.pop_back();
    }
  }

  bool is_filled_at(size_t depth, NodeId alloc, const std::vector<Path>& paths) const {
    Path statements;
    for (const Path& path : paths) {
      if (statements.empty() || statements.back() != path[depth]) statements.push_back(path[depth]);
    }
    return fills_before_reading(graph_, statements, alloc);
  }

  // The depth of the block at whose start the alloc is zeros: the top, or its thread loop's body.
  size_t zeroed_depth(NodeId alloc, const Path& path) const {
    const auto thread = nest_.private_allocs.find(alloc);
    if (thread == nest_.private_allocs.end()) return 0;
    return std::ranges::find(path, thread->second, &Statement::node) - path.begin() + 1;
  }

  void place(NodeId alloc, const std::vector<Path>& paths) {
    const Path& first = paths.front();
    const size_t outermost = zeroed_depth(alloc, first);
    const size_t shared = std::ranges::mismatch(first, paths.back()).in1 - first.begin();
    const size_t innermost = std::min(shared, first.size() - 1);
    Home home{alloc, Home::Stack, !is_filled_at(innermost, alloc, paths)};
    size_t depth = home.needs_zeros ? outermost : innermost;

    const int64_t bytes = graph_[alloc].size() * bytes_of(graph_[alloc].dtype);
    int64_t& stack = stack_bytes_[depth == 0 ? nullptr : first.front()];
    // A lone element is as good as a register, and costs the stack nothing to speak of.
    if (bytes <= 4 || (bytes <= kLargestLocal && stack + bytes <= kStackBudget)) {
      stack += bytes;
    } else if (outermost > 0) {
      home.kind = Home::ThreadLocal;
    } else {
      home.kind = Home::Arena;
      home.arena_offset = take_from_arena(graph_[alloc], first.front(), paths.back().front());
      depth = 0;
    }
    plan_.declared_before[first[depth]->node].push_back(home);
  }

  int64_t take_from_arena(const Node& alloc, const Statement* first, const Statement* last) {
    for (; !leases_.empty() && leases_.begin()->first < first; leases_.erase(leases_.begin())) {
      const Lease& lease = leases_.begin()->second;
      arenas_[lease.dtype].give_back(lease.start, lease.length);
    }
    const int64_t unit = kAlignment / bytes_of(alloc.dtype);
    const int64_t length = (alloc.size() + unit - 1) / unit * unit;
    const int64_t start = arenas_[alloc.dtype].take(length);
    leases_.emplace(last, Lease{alloc.dtype, start, length});
    plan_.arena_sizes[alloc.dtype] = arenas_[alloc.dtype].size();

    int64_t total = 0;
    for (const auto& [dtype, size] : plan_.arena_sizes) total += size * bytes_of(dtype);
    if (total > limits::kScratchBytes) {
      throw InvalidInput(alloc.origin, rule::kLimits,
                         fmt::format("the C would need {} bytes of scratch, and the limit is {}",
                                     total, limits::kScratchBytes));
    }
    return start;
  }

  struct Lease {
    DType dtype;
    int64_t start;
    int64_t length;
  };

  const Nest& nest_;
  const Graph& graph_;
  StoragePlan plan_;
  std::map<NodeId, std::vector<Path>> accesses_;
  std::vector<NodeId> in_order_of_use_;
  std::map<const Statement*, int64_t> stack_bytes_;
  std::map<DType, Arena> arenas_;
  std::multimap<const Statement*, Lease> leases_;  // by the last top-level statement to use them
};

}  // namespace

StoragePlan plan_storage(const Nest& nest, const Block& body) {
  return StoragePlanner(nest, body).run();
}

}  // namespace uir::emit
