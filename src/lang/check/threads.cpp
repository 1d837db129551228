// The slice rule. Inside a thread loop with counter r, an access to memory that the loop writes
// must be at `r * stride + rest`, with all of it inside [0, stride). The rule is syntactic on
// purpose: it splits an offset at its adds, and neither folds nor distributes, because the oracle
// does not.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "lang/check/placed_rules.h"

namespace uir {
namespace {

// An offset as a sum. Shared adds can double the terms at each level, so the totals saturate.
struct Terms {
  int count = 0;            // of terms that use the thread counter: 0, 1, or 2 for more
  NodeId moving = kNoNode;  // one of those
  Interval rest = Interval::of(0);
};

Terms operator+(const Terms& a, const Terms& b) {
  constexpr int64_t kHuge = int64_t{1} << 61;
  const Interval rest = a.rest + b.rest;
  return {std::min(a.count + b.count, 2),
          a.count != 0 ? a.moving : b.moving,
          {std::clamp(rest.lo, -kHuge, kHuge), std::clamp(rest.hi, -kHuge, kHuge)}};
}

class ThreadChecker {
 public:
  ThreadChecker(Checking& checking, const Placement& placement)
      : checking_(checking), graph_(checking.graph), placement_(placement) {}

  void check() {
    std::vector<NodeId> threads;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (is_thread(id) && placement_.is_live(id)) threads.push_back(id);
    }
    if (threads.empty() || std::ranges::count_if(threads, [&](NodeId id) { return nests(id); })) {
      return;
    }
    split_offsets();
    std::vector<NodeId> accesses;
    std::set<Shared> written;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_shared_access(id)) continue;
      accesses.push_back(id);
      if (graph_[id].op == Op::Store) written.insert(shared_of(id));
    }
    // A load and a store through one view have one fault between them.
    std::set<std::pair<NodeId, NodeId>> views;
    for (const NodeId id : accesses) {
      if (!written.contains(shared_of(id)) || checking_.errors.size() >= kMostDiagnostics) continue;
      if (views.emplace(thread_of(id), graph_[id].operands[0]).second) check_slice(id);
    }
  }

 private:
  using Shared = std::pair<NodeId, NodeId>;  // a thread loop and a storage
  struct Stride {
    int64_t value;
    NodeId access;
  };

  bool is_thread(NodeId id) const {
    return graph_[id].op == Op::Range && graph_[id].axis() == Axis::Thread;
  }
  NodeId thread_of(NodeId id) const { return placement_.thread_around(placement_.loop_of(id)); }
  Shared shared_of(NodeId access) const {
    return {thread_of(access), placement_.storage_of(access)};
  }

  bool is_shared_access(NodeId id) const {
    if (graph_[id].op != Op::Load && graph_[id].op != Op::Store) return false;
    return placement_.is_live(id) && thread_of(id) != kNoNode &&
           placement_.private_to(placement_.storage_of(id)) == kNoNode;
  }

  bool nests(NodeId thread) {
    const NodeId outer = placement_.thread_around(placement_.parent_of(thread));
    if (outer == kNoNode) return false;
    checking_.errors.push_back(
        {checking_.statement_of(thread),
         rule::kThreads,
         fmt::format("the thread loop {} is inside another", checking_.name_of(thread)),
         "make one of the two a plain loop",
         {checking_.note(outer, "the outer thread loop")}});
    return true;
  }

  // With no nesting, an access can use only its own thread loop's counter, so one sweep serves all.
  void split_offsets() {
    terms_.resize(graph_.size());
    const auto is_a_thread = [this](NodeId id) { return is_thread(id); };
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::View || (node.op == Op::Add && node.dtype == DType::I32)) {
        terms_[id] = terms_[node.operands[0]] + terms_[node.operands[1]];
      } else if (node.is_value() && std::ranges::any_of(checking_.open.of(id), is_a_thread)) {
        terms_[id] = {1, id};
      } else if (node.is_value()) {
        terms_[id].rest = checking_.intervals.of(id);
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

  void check_slice(NodeId access) {
    const NodeId thread = thread_of(access);
    const std::string counter = checking_.name_of(thread);
    const NodeId memory = graph_[access].operands[0];
    const auto [count, moving, rest] = terms_[memory];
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
    const Interval needed{0, *stride - graph_[memory].size()};
    if (needed.hi < 0) {
      report(access, fmt::format("it is {} elements wide, but its stride is {}",
                                 graph_[memory].size(), *stride));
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
             checking_.note(first.access, fmt::format("stride {}", first.value)));
    }
  }

  void report(NodeId access, const std::string& why, std::optional<Note> note = {}) {
    const auto [thread, storage] = shared_of(access);
    const std::string name = checking_.name_of(storage);
    Diagnostic error{
        checking_.statement_of(access), rule::kThreads,
        fmt::format("this {} {} may race with other trips of {}: {}",
                    graph_[access].op == Op::Load ? "load from" : "store into", name,
                    checking_.name_of(thread), why),
        graph_[storage].op == Op::Alloc
            ? fmt::format("each trip would get its own {} if nothing outside the loop used it",
                          name)
            : "each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1"};
    const NodeId memory = graph_[access].operands[0];
    if (graph_[memory].op == Op::View) error.notes.push_back(checking_.note(memory, "the view"));
    if (note) error.notes.push_back(*note);
    checking_.errors.push_back(std::move(error));
  }

  Checking& checking_;
  const Graph& graph_;
  const Placement& placement_;
  std::vector<Terms> terms_;  // of an i32, or of all the offsets beneath a view
  std::map<Shared, Stride> strides_;
};

}  // namespace

void check_threads(Checking& checking, const Placement& placement) {
  ThreadChecker(checking, placement).check();
}

}  // namespace uir
