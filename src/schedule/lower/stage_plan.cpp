#include "schedule/lower/stage_plan.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

namespace uir::tiler {
namespace {

bool has(const std::vector<size_t>& layout, size_t loop) {
  return std::ranges::count(layout, loop) != 0;
}

// `v lane` is laid out just as `lane` alone is, which stands for both.
void drop_redundant_loops(const LoopPlan& plan, std::vector<size_t>& layout) {
  for (size_t i = layout.size(); i-- > 1;) {
    const size_t outer = layout[i - 1];
    const size_t dim = plan.loops[outer].dim;
    const auto is_between = [&](size_t other) {
      return plan.loops[other].dim == dim && outer < other && other < layout[i];
    };
    if (plan.loops[layout[i]].dim == dim && plan.is_last_of_dim(layout[i]) &&
        std::ranges::none_of(layout, is_between))
      layout.erase(layout.begin() + static_cast<ptrdiff_t>(i) - 1);
  }
}

void check_chain(const LoopPlan& plan, const StagePlan& stage, size_t dim) {
  size_t left_out = kNoLoop;
  for (size_t i = plan.next_loop(dim, stage.before); i != kNoLoop; i = plan.next_loop(dim, i + 1)) {
    const bool is_listed = has(stage.layout, i);
    if (!is_listed && left_out == kNoLoop) left_out = i;
    if (plan.is_last_of_dim(i) ? is_listed : !is_listed || left_out == kNoLoop) continue;
    throw IllegalStep(stage.line,
                      fmt::format("the layout has other loops over {}, so it needs {} too",
                                  plan.dims[dim].name, plan.loops[is_listed ? left_out : i].name));
  }
}

NodeId find_input(const std::vector<NodeId>& inputs, const std::string& name, StatementId line) {
  size_t number = 0;
  if (name.starts_with('$')) std::from_chars(name.data() + 1, name.data() + name.size(), number);
  if (number >= 1 && number <= inputs.size()) return inputs[number - 1];
  throw IllegalStep(line, fmt::format("there is no input {}: this kernel has {}", name,
                                      inputs.size() < 2 ? inputs.empty() ? "none" : "only $1"
                                                        : fmt::format("$1 to ${}", inputs.size())));
}

// The largest expressions that are made from these inputs alone, and that the layout can hold.
std::vector<NodeId> values_to_copy(const LoopPlan& plan, const StagePlan& stage, const Graph& graph,
                                   const Kernel& kernel, const Dependences& dependences) {
  const auto missing_dim = [&](NodeId id) -> const Dim* {
    for (size_t dim = 0; dim < plan.dims.size(); ++dim) {
      const bool varies =
          plan.next_loop(dim, stage.before) != kNoLoop && dependences.depends(id, plan.dims[dim]);
      if (varies && plan.dims[dim].trips > 1 && !has_dim(plan, stage, dim)) return &plan.dims[dim];
    }
    return nullptr;
  };
  const std::vector<NodeId> inputs = inputs_of(graph, kernel);
  std::set<NodeId> from_named;
  for (const std::string& name : stage.inputs) {
    const NodeId input = find_input(inputs, name, stage.line);
    if (dependences.uses_accumulator(input))
      throw IllegalStep(stage.line,
                        name + " depends on the accumulator, so it cannot be copied ahead");
    if (const Dim* dim = missing_dim(input)) {
      throw IllegalStep(
          stage.line,
          fmt::format("{} depends on {}, so the layout needs a loop over that", name, dim->name));
    }
    for (const StagePlan& earlier : plan.stages) {
      const auto is_same = [&](const std::string& other) {
        return find_input(inputs, other, stage.line) == input;
      };
      if (std::ranges::any_of(earlier.inputs, is_same))
        throw IllegalStep(stage.line, name + " is staged already");
    }
    from_named.insert(input);
  }
  std::set<NodeId> from_others;
  for (NodeId id : nodes_under(graph, kernel, kernel.body())) {
    if (is_input(graph[id])) {
      if (!from_named.contains(id)) from_others.insert(id);
      continue;
    }
    for (NodeId operand : graph[id].operands) {
      if (from_named.contains(operand)) from_named.insert(id);
      if (from_others.contains(operand)) from_others.insert(id);
    }
  }
  std::vector<NodeId> values = dependences.operands(
      [&](NodeId id) { return !from_others.contains(id) && missing_dim(id) == nullptr; });
  std::erase_if(values, [&](NodeId id) { return !from_named.contains(id); });
  return values;
}

}  // namespace

void add_stage(LoopPlan& plan, Stage& stage, StatementId line, const Graph& graph,
               const Kernel& kernel, const Dependences& dependences) {
  StagePlan added{.before = stage.at.empty() ? 0 : find_loop(plan, stage.at, line) + 1,
                  .inputs = stage.inputs,
                  .layout = find_loops(plan, stage.layout, line),
                  .copy = &stage.copy,
                  .line = line};
  for (const size_t loop : added.layout) {
    if (loop >= added.before) continue;
    throw IllegalStep(line, fmt::format("{} is not inside {}, so it cannot be in the layout",
                                        plan.loops[loop].name, stage.at));
  }
  for (size_t dim = 0; dim < plan.dims.size(); ++dim) {
    if (!has_dim(plan, added, dim)) continue;
    check_chain(plan, added, dim);
    plan.loops[plan.next_loop(dim, added.before)].may_reach_back = false;
  }
  // A buffer holds nothing from before the block that it is for.
  for (const size_t loop : added.layout) {
    if (!plan.is_last_of_dim(loop))
      plan.loops[plan.next_loop(plan.loops[loop].dim, loop + 1)].may_reach_back = false;
  }
  drop_redundant_loops(plan, added.layout);
  if (added.layout.size() > kMostDims)
    throw IllegalStep(line, fmt::format("a layout can have at most {} loops", kMostDims));
  added.values = values_to_copy(plan, added, graph, kernel, dependences);
  if (!added.values.empty()) plan.stages.push_back(std::move(added));
}

bool has_dim(const LoopPlan& plan, const StagePlan& stage, size_t dim) {
  return std::ranges::any_of(stage.layout, [&](size_t i) { return plan.loops[i].dim == dim; });
}

bool can_be_padded(const LoopPlan& plan, const StagePlan& stage, size_t dim) {
  const size_t in_tile = plan.next_loop(dim, plan.accumulators.back());
  return stage.before <= in_tile && std::ranges::none_of(stage.layout, [&](size_t i) {
           return plan.loops[i].dim == dim && i >= in_tile && !plan.is_last_of_dim(i);
         });
}

}  // namespace uir::tiler
