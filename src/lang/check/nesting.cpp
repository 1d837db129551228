// Which axes may lie inside which, and where a kernel's stores may be.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "lang/check/placed_rules.h"

namespace uir {
namespace {

bool is_kernel(Axis axis) { return axis == Axis::Global; }

bool may_hold(Axis outer, Axis inner) {
  switch (inner) {
    case Axis::Thread: return outer == Axis::Loop || outer == Axis::Upcast;
    case Axis::Global: return !owns_allocs(outer);
    case Axis::Local:
    case Axis::Warp: return !is_phase(outer);
    case Axis::Device: return false;
    case Axis::Loop:
    case Axis::Upcast:
    case Axis::Mma: break;
  }
  return true;
}

class NestingChecker {
 public:
  NestingChecker(Checking& checking, const Placement& placement)
      : checking_(checking), graph_(checking.graph), placement_(placement) {}

  void check() {
    for (NodeId id = 0; id < graph_.size() && checking_.errors.size() < kMostDiagnostics; ++id) {
      if (!placement_.is_live(id)) continue;
      if (is_store(graph_[id].op)) check_store(id);
      if (graph_[id].op == Op::Range && is_in_legal_loops(id) && is_phase(graph_[id].axis()))
        check_phase(id);
    }
  }

 private:
  std::string loop_name(NodeId loop) const {
    return fmt::format("the {} loop {}", spelling(graph_[loop].axis()), checking_.name_of(loop));
  }

  void report(NodeId id, std::string message, std::string help, std::vector<Note> notes = {}) {
    const bool is_thread = graph_[id].op == Op::Range && graph_[id].axis() == Axis::Thread;
    checking_.errors.push_back({checking_.statement_of(id),
                                is_thread ? rule::kThreads : rule::kGpuAxes, std::move(message),
                                std::move(help), std::move(notes)});
  }

  bool is_in_legal_loops(NodeId loop) {
    const Axis axis = graph_[loop].axis();
    NodeId outer = placement_.parent_of(loop);
    while (outer != kNoNode && may_hold(graph_[outer].axis(), axis))
      outer = placement_.parent_of(outer);
    if (outer == kNoNode) return true;
    const Axis its_axis = graph_[outer].axis();
    const std::string kind = its_axis == Axis::Loop ? "" : fmt::format("{} ", spelling(its_axis));
    report(loop,
           fmt::format(
               "{} is inside {}", loop_name(loop),
               its_axis == axis ? "another" : "the " + kind + "loop " + checking_.name_of(outer)),
           axis == Axis::Device ? "a device loop is outside all other loops"
                                : "make one of the two a plain loop",
           {checking_.note(outer, "the outer " + kind + "loop")});
    return false;
  }

  int64_t threads_of(NodeId phase) const {
    return (checking_.intervals.of(phase).hi + 1) *
           (graph_[phase].axis() == Axis::Warp ? kWarpThreads : 1);
  }

  void check_phase(NodeId phase) {
    const NodeId kernel = placement_.around(phase, is_kernel);
    if (kernel == kNoNode) {
      return report(phase, loop_name(phase) + " is not inside a global loop",
                    "threads belong to a block: put a `range N axis=global` around it");
    }
    const NodeId first = first_phases_.emplace(kernel, phase).first->second;
    if (threads_of(first) == threads_of(phase)) return;
    report(phase,
           fmt::format("{} makes a block of {}, but {} makes one of {}", loop_name(phase),
                       counted(threads_of(phase), "thread"), checking_.name_of(first),
                       threads_of(first)),
           "the phases of a kernel agree on the size of its blocks; a warp is 32 threads",
           {checking_.note(first, "the first phase")});
  }

  void check_store(NodeId store) {
    const NodeId kernel = placement_.around(placement_.loop_of(store), is_kernel);
    if (kernel == kNoNode) return;
    const NodeId phase = placement_.around(placement_.loop_of(store), is_phase);
    const Axis wanted = graph_[store].op == Op::Mma ? Axis::Warp : Axis::Local;
    if (phase != kNoNode && graph_[phase].axis() == wanted) return;
    report(store,
           fmt::format("this {} is in the kernel {}, but not inside a {} loop",
                       spelling(graph_[store].op), checking_.name_of(kernel), spelling(wanted)),
           wanted == Axis::Warp ? "the 32 threads of a warp do an mma together"
                                : "every thread of the block would do it",
           {checking_.note(kernel, "the kernel")});
  }

  Checking& checking_;
  const Graph& graph_;
  const Placement& placement_;
  std::map<NodeId, NodeId> first_phases_;  // by kernel
};

}  // namespace

bool check_nesting(Checking& checking, const Placement& placement) {
  const size_t before = checking.errors.size();
  NestingChecker(checking, placement).check();
  return checking.errors.size() == before;
}

}  // namespace uir
