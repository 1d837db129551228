// Turns what placement and scheduling could not do into errors.
#include <algorithm>

#include <fmt/core.h>

#include "lang/check/placed_rules.h"
#include "lang/placement/execution_order.h"

namespace uir {
namespace {

constexpr size_t kMostSteps = 12;

void report_conflict(Checking& checking, const Placement::Conflict& conflict) {
  checking.errors.push_back(
      {checking.statement_of(conflict.node),
       rule::kPlacement,
       fmt::format("this would have to be inside both {} and {}, but neither loop holds the other",
                   checking.name_of(conflict.first_loop), checking.name_of(conflict.second_loop)),
       "in 10-411, an effect runs inside every end that lists it, and its users follow it",
       {checking.note(conflict.first_loop, "one loop"),
        checking.note(conflict.second_loop, "the other")}});
}

bool is_overwrite(const Graph& graph, Ordering::Constraint step) {
  return std::ranges::count(graph[step.later].operands, step.earlier) == 0;
}

std::vector<Note> describe_cycle(const Checking& checking, const Placement& placement,
                                 std::span<const Ordering::Constraint> cycle) {
  const Graph& graph = checking.graph;
  std::vector<Note> notes;
  for (size_t i = 0; i < cycle.size(); ++i) {
    const auto [earlier, later] = cycle[i];
    const std::string name = checking.name_of(later);
    if (is_overwrite(graph, cycle[i])) {
      const NodeId version = placement.version_of(later);
      notes.push_back(checking.note(earlier, fmt::format("must come before {}, which overwrites {}",
                                                         name, checking.name_of(version))));
    } else if (checking.statement_of(earlier) != checking.statement_of(later)) {
      notes.push_back(
          checking.note(earlier, fmt::format("must come before {}, which uses it", name)));
    }
    const NodeId next = cycle[(i + 1) % cycle.size()].earlier;
    if (next == later) continue;
    const auto loop_around = [&](NodeId id) {
      return graph[id].op == Op::End ? graph[id].operands.back() : placement.loop_of(id);
    };
    if (placement.common_loop(loop_around(later), loop_around(next)) == kNoNode) continue;
    notes.push_back(checking.note(later, "is in one loop with " + checking.name_of(next)));
  }
  if (notes.size() > kMostSteps + 1) {
    const std::string gap = fmt::format("... {} more steps ...", notes.size() - kMostSteps);
    notes.erase(notes.begin() + kMostSteps / 2 + 1, notes.end() - kMostSteps / 2);
    notes[kMostSteps / 2] = {kNoStatement, gap};
  }
  return notes;
}

}  // namespace

void check_order(Checking& checking, const Placement& placement) {
  // The first conflict leaves its node misplaced, so the rest may only follow from it.
  if (!placement.conflicts().empty()) {
    report_conflict(checking, placement.conflicts().front());
    return;
  }
  const Graph& graph = checking.graph;
  std::vector<Ordering::Constraint> cycle = order_all(graph, placement).cycle;
  if (cycle.empty()) return;
  // The story is clearest from the load that cannot go first.
  const auto load =
      std::ranges::find_if(cycle, [&](auto step) { return is_overwrite(graph, step); });
  const bool has_load = load != cycle.end();
  std::rotate(cycle.begin(), load, cycle.end());
  const NodeId first = cycle.front().earlier;
  checking.errors.push_back(
      {checking.statement_of(first), rule::kOrder,
       fmt::format("no order works: {} would have to run before itself", checking.name_of(first)),
       has_load ? "load from the newer version, or copy the old one to an alloc first" : "",
       describe_cycle(checking, placement, cycle)});
}

}  // namespace uir
