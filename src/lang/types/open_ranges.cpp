#include "lang/types/open_ranges.h"

#include <fmt/core.h>

#include "ir/error.h"
#include "ir/limits.h"
#include "lang/text/rules.h"

namespace uir {

IdSets::Set OpenRanges::set_of(NodeId id) {
  while (open_.size() <= id) {
    const auto next = static_cast<NodeId>(open_.size());
    const Node& node = graph_[next];
    IdSets::Set set = node.op == Op::Range ? sets_.single(next) : IdSets::kEmpty;
    for (NodeId operand : node.operands) set = sets_.unite(set, open_[operand]);
    if (node.op == Op::End) set = sets_.without(set, node.operands.back());
    if (sets_[set].size() > limits::kLoopDepth) {
      throw InvalidInput(
          node.origin, rule::kLimits,
          fmt::format("this is inside more loops than the limit of {}", limits::kLoopDepth));
    }
    open_.push_back(set);
  }
  return open_[id];
}

}  // namespace uir
