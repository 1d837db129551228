#include "lang/types/free_params.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/error.h"
#include "ir/limits.h"
#include "lang/text/rules.h"

namespace uir {

FreeParams::Facts FreeParams::facts(NodeId id) {
  while (facts_.size() <= id) {
    const auto next = static_cast<NodeId>(facts_.size());
    const Node& node = graph_[next];
    Facts found;
    if (node.op == Op::Param) found.params = sets_.single(next);
    if (is_storage(node.op)) found.storage = next;
    // A body's params are bound by its call.
    for (const NodeId operand : node.operands.subspan(node.op == Op::Call ? 1 : 0)) {
      found.params = sets_.unite(found.params, facts_[operand].params);
      if (found.storage == kNoNode) found.storage = facts_[operand].storage;
    }
    if (sets_[found.params].size() > limits::kParamsInExpression) {
      throw InvalidInput(node.origin, rule::kLimits,
                         fmt::format("this depends on more params than the limit of {}",
                                     limits::kParamsInExpression));
    }
    facts_.push_back(found);
  }
  return facts_[id];
}

std::optional<std::pair<NodeId, NodeId>> FreeParams::clash(NodeId id) {
  const IdSets::Set set = facts(id).params;
  if (has_no_clash_.size() <= set) has_no_clash_.resize(set + 1);
  if (has_no_clash_[set]) return std::nullopt;

  std::vector<NodeId> params(sets_[set].begin(), sets_[set].end());
  const auto slot_of = [this](NodeId param) { return graph_[param].attribute; };
  std::ranges::stable_sort(params, {}, slot_of);
  const auto first = std::ranges::adjacent_find(params, {}, slot_of);
  if (first != params.end()) return std::pair(first[0], first[1]);
  has_no_clash_[set] = true;
  return std::nullopt;
}

}  // namespace uir
