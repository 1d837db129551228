// Warnings. Loops are implicit, so the likeliest mistakes are statements that do not run where
// their author put them.
#include <algorithm>
#include <map>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "lang/check/check.h"
#include "lang/check/placed_rules.h"

namespace uir {
namespace {

// Whether `value` is computed from `load` by arithmetic alone.
bool is_computed_from(const Graph& graph, NodeId value, NodeId load) {
  absl::flat_hash_set<NodeId> seen;
  for (std::vector<NodeId> pending{value}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == load) return true;
    if (id < load || !graph[id].is_value() || !seen.insert(id).second) continue;
    pending.insert(pending.end(), graph[id].operands.begin(), graph[id].operands.end());
  }
  return false;
}

// A use that changes nothing can have no purpose but to hold the load where it is.
bool is_deliberate_pin(const Graph& graph, const Node& user) {
  if (user.op == Op::Cast) return user.dtype == graph[user.operands[0]].dtype;
  return user.op == Op::Stack && user.operands.size() == 1;
}

// A load outside a loop, from which that loop computes what it stores back through the same view.
struct Accumulator {
  NodeId store;
  NodeId loop;  // the outermost that holds the store but not the load
  NodeId pin = kNoNode;
  bool is_deliberate = false;
};

std::map<NodeId, Accumulator> stranded_accumulators(const Graph& graph,
                                                    const Placement& placement) {
  absl::flat_hash_map<NodeId, NodeId> load_of;
  std::map<NodeId, Accumulator> found;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::Load) load_of[node.operands[0]] = id;
    if (node.op != Op::Store || !placement.is_live(id)) continue;
    const auto load = load_of.find(node.operands[0]);
    if (load == load_of.end()) continue;
    const NodeId home = placement.loop_of(load->second);
    NodeId loop = placement.loop_of(id);
    if (loop == home || !placement.encloses(home, loop)) continue;
    if (!is_computed_from(graph, node.operands[1], load->second)) continue;
    while (placement.parent_of(loop) != home) loop = placement.parent_of(loop);
    found.emplace(load->second, Accumulator{id, loop});
  }
  return found;
}

void warn_of_pinned_accumulators(Checking& checking, const Placement& placement) {
  const Graph& graph = checking.graph;
  std::map<NodeId, Accumulator> accumulators = stranded_accumulators(graph, placement);
  for (NodeId id = 0; id < graph.size() && !accumulators.empty(); ++id) {
    if (!placement.is_live(id)) continue;
    for (const NodeId operand : graph[id].operands) {
      const auto entry = accumulators.find(operand);
      if (entry == accumulators.end()) continue;
      Accumulator& accumulator = entry->second;
      const bool is_outside = !placement.encloses(accumulator.loop, placement.loop_of(id));
      if (accumulator.pin == kNoNode && (is_outside || id == accumulator.loop))
        accumulator.pin = id;
      accumulator.is_deliberate |= is_outside && is_deliberate_pin(graph, graph[id]);
    }
  }
  for (const auto& [load, accumulator] : accumulators) {
    if (accumulator.pin == kNoNode || accumulator.is_deliberate) continue;
    const std::string pin = checking.name_of(accumulator.pin);
    const std::string loop = checking.name_of(accumulator.loop);
    checking.warn(
        {checking.statement_of(load),
         rule::kPlacement,
         fmt::format("{} is read once, before the loop {}, because {} uses it outside that loop",
                     checking.name_of(load), loop, pin),
         fmt::format("a load joins a loop only if all its direct uses depend on {}", loop),
         {checking.note(accumulator.pin, "this use holds it outside"),
          checking.note(accumulator.store, "so this starts from the same value on every trip")}});
  }
}

void warn_of_hoisted_stores(Checking& checking, const Placement& placement, NodeId end) {
  const NodeIds operands = checking.graph[end].operands;
  const NodeId range = operands.back();
  for (const NodeId effect : operands.first(operands.size() - 1)) {
    if (!is_store(checking.graph[effect].op)) continue;
    if (placement.encloses(range, placement.loop_of(effect))) continue;
    const std::string counter = checking.name_of(range);
    checking.warn(
        {checking.statement_of(effect),
         rule::kPlacement,
         fmt::format("this store runs before the loop {0}, not in it: it does not depend on {0}",
                     counter),
         fmt::format("to hold it in the loop, add `mul {} 0` to its offset", counter),
         {checking.note(end, "listing it here does not put it in the loop")}});
  }
}

void warn_of_unused_buffers(Checking& checking) {
  const Graph& graph = checking.graph;
  std::vector<bool> is_used(graph.size());
  for (NodeId id = graph.size(); id-- > 0;) {
    for (const NodeId operand : graph[id].operands) is_used[operand] = true;
    if (graph[id].op != Op::Buffer || is_used[id]) continue;
    checking.warn({checking.statement_of(id), rule::kBuffers,
                   fmt::format("the buffer {} is never used", checking.name_of(id))});
  }
}

Diagnostics about_the_program(std::string message, std::string help) {
  return {{.rule = rule::kOutputs,
           .message = std::move(message),
           .help = std::move(help),
           .severity = Severity::Warning}};
}

}  // namespace

void find_warnings(Checking& checking, const Placement& placement) {
  warn_of_pinned_accumulators(checking, placement);
  warn_of_hoisted_resets(checking, placement);
  warn_of_unused_buffers(checking);
  for (NodeId id = 0; id < checking.graph.size(); ++id) {
    if (checking.graph[id].op == Op::End && placement.is_live(id)) {
      warn_of_hoisted_stores(checking, placement, id);
    }
  }
}

Diagnostics warn_if_no_asserts(const Program& program) {
  if (!program.asserts.empty()) return {};
  return about_the_program("the program has no asserts, so running it checks nothing",
                           "add one, or look at the results with --print or --show");
}

Diagnostics warn_if_nothing_stored(const Program& program) {
  const Graph& graph = program.graph;
  for (NodeId id = 0; id < graph.size(); ++id) {
    // A chain of afters on a buffer starts with one on the buffer itself.
    if (graph[id].op == Op::After && graph[graph[id].operands[0]].op == Op::Buffer) return {};
  }
  return about_the_program("the program stores into no buffer, so its kernel does nothing",
                           "a kernel's only outputs are its buffers");
}

}  // namespace uir
