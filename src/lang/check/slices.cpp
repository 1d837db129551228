// The slice rule. Inside a thread or device loop with counter r, an access to memory that it writes
// must be at `r * stride + rest`, with all of it inside [0, stride). The rule is syntactic on
// purpose: it splits an offset at its adds, and neither folds nor distributes, because the oracle
// does not.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "lang/check/placed_rules.h"
#include "lang/check/races.h"

namespace uir {
namespace {

// An offset as a sum. Shared adds can double the terms at each level, so the totals saturate.
struct Sum {
  int count = 0;            // of terms that use the thread counter: 0, 1, or 2 for more
  NodeId moving = kNoNode;  // one of those
  Interval rest = Interval::of(0);
};

Sum operator+(const Sum& a, const Sum& b) {
  constexpr int64_t kHuge = int64_t{1} << 61;
  const Interval rest = a.rest + b.rest;
  return {std::min(a.count + b.count, 2),
          a.count != 0 ? a.moving : b.moving,
          {std::clamp(rest.lo, -kHuge, kHuge), std::clamp(rest.hi, -kHuge, kHuge)}};
}

bool has_slices(Axis axis) { return axis == Axis::Thread || axis == Axis::Device; }

class SliceChecker {
 public:
  SliceChecker(Checking& checking, const Placement& placement)
      : checking_(checking), graph_(checking.graph), placement_(placement) {}

  void check() {
    std::vector<Access> accesses;
    std::set<Shared> written;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!placement_.is_live(id)) continue;
      for (const Access& access : accesses_of(graph_, id)) {
        const auto [thread, storage] = shared_of(access);
        if (thread == kNoNode || placement_.private_to(storage) != kNoNode) continue;
        accesses.push_back(access);
        if (access.writes) written.emplace(thread, storage);
      }
    }
    if (!written.empty()) split_offsets();
    // A load and a store through one view have one fault between them.
    std::set<std::tuple<NodeId, NodeId, int64_t>> views;
    for (const Access& access : accesses) {
      const Shared shared = shared_of(access);
      if (!written.contains(shared) || checking_.errors.size() >= kMostDiagnostics) continue;
      if (views.emplace(shared.first, access.memory, access.width).second) check_slice(access);
    }
  }

 private:
  using Shared = std::pair<NodeId, NodeId>;  // a thread or device loop, and a storage
  struct Stride {
    int64_t value;
    Access access;
  };

  bool is_thread(NodeId id) const {
    return graph_[id].op == Op::Range && has_slices(graph_[id].axis());
  }
  Shared shared_of(const Access& access) const {
    return {placement_.around(placement_.loop_of(access.node), has_slices),
            placement_.storage_of(access.memory)};
  }

  // With no nesting, an access can use only its own thread loop's counter, so one sweep serves all.
  void split_offsets() {
    sums_.resize(graph_.size());
    const auto is_a_thread = [this](NodeId id) { return is_thread(id); };
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::View || (node.op == Op::Add && node.dtype == DType::I32)) {
        sums_[id] = sums_[node.operands[0]] + sums_[node.operands[1]];
      } else if (node.is_value() && std::ranges::any_of(checking_.open.of(id), is_a_thread)) {
        sums_[id] = {1, id};
      } else if (node.is_value()) {
        sums_[id].rest = checking_.intervals.of(id);
      }
    }
  }

  std::optional<int64_t> stride_of(NodeId term, NodeId thread) const {
    if (term == thread) return 1;
    const NodeIds factors = graph_[term].operands;
    if (graph_[term].op != Op::Mul) return std::nullopt;
    if (factors[0] == thread) return graph_.integer_value(factors[1]);
    return factors[1] == thread ? graph_.integer_value(factors[0]) : std::nullopt;
  }

  void check_slice(const Access& access) {
    const auto [thread, storage] = shared_of(access);
    const std::string counter = checking_.name_of(thread);
    const auto [count, moving, rest] = sums_[access.memory];
    if (count != 1) {
      report(access, fmt::format("its offset uses {} {}", counter,
                                 count == 0 ? "nowhere" : "in more than one term"));
      return;
    }
    const std::optional<int64_t> stride = stride_of(moving, thread);
    if (!stride || *stride < 1) {
      report(
          access,
          fmt::format("its offset is not {} times a positive constant, plus other terms", counter),
          checking_.note(moving, "the term with the counter"));
      return;
    }
    const Interval needed{0, *stride - access.width};
    if (needed.hi < 0) {
      report(access,
             fmt::format("it is {} elements wide, but its stride is {}", access.width, *stride));
      return;
    }
    if (!rest.within(needed)) {
      report(access, fmt::format("with stride {}, the rest of its offset must be in {}, not {}",
                                 *stride, interval_text(needed), interval_text(rest)));
      return;
    }
    const Stride first = strides_.emplace(shared_of(access), Stride{*stride, access}).first->second;
    if (first.value != *stride) {
      report(access, fmt::format("its stride is {}, and another's is {}", *stride, first.value),
             checking_.note(first.access.node, fmt::format("stride {}", first.value)));
      return;
    }
    const int64_t trips = checking_.intervals.of(thread).hi + 1;
    if (graph_[thread].axis() == Axis::Device && trips * *stride > graph_[storage].size()) {
      checking_.errors.push_back(
          {checking_.statement_of(access.node), rule::kGpuAxes,
           fmt::format("{} shards of {} do not fit in {}, which has {}", trips,
                       counted(*stride, "element"), checking_.name_of(storage),
                       graph_[storage].size()),
           "each device holds a whole stride of the memory that the loop writes"});
    }
  }

  void report(const Access& access, const std::string& why, std::optional<Note> note = {}) {
    const auto [thread, storage] = shared_of(access);
    const Axis axis = graph_[thread].axis();
    const std::string name = checking_.name_of(storage);
    Diagnostic error{
        checking_.statement_of(access.node), rule::kThreads,
        fmt::format("this {} {} may race with other {} of {}: {}",
                    access_called(graph_[access.node].op), name, trips_called(axis),
                    checking_.name_of(thread), why),
        graph_[storage].op == Op::Alloc && owns_allocs(axis)
            ? fmt::format("each trip would get its own {} if nothing outside the loop used it",
                          name)
            : "each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1"};
    if (graph_[access.memory].op == Op::View)
      error.notes.push_back(checking_.note(access.memory, "the view"));
    if (note) error.notes.push_back(*note);
    checking_.errors.push_back(std::move(error));
  }

  Checking& checking_;
  const Graph& graph_;
  const Placement& placement_;
  std::vector<Sum> sums_;  // of an i32, or of all the offsets beneath a view
  std::map<Shared, Stride> strides_;
};

}  // namespace

void check_slices(Checking& checking, const Placement& placement) {
  SliceChecker(checking, placement).check();
}

}  // namespace uir
