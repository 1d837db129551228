// What decides whether a node can be a call's body: the params that it leaves free, and whether it
// reaches memory.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "ir/id_sets.h"

namespace uir {

// Follows the graph as it grows. Throws InvalidInput past limits::kParamsInExpression.
class FreeParams {
 public:
  explicit FreeParams(const Graph& graph) : graph_(graph) {}

  NodeIds of(NodeId id) { return sets_[facts(id).params]; }
  // A buffer or alloc that the node depends on, or kNoNode.
  NodeId storage_under(NodeId id) { return facts(id).storage; }
  // Two different free params of one slot.
  std::optional<std::pair<NodeId, NodeId>> clash(NodeId id);

 private:
  struct Facts {
    IdSets::Set params = IdSets::kEmpty;
    NodeId storage = kNoNode;
  };

  Facts facts(NodeId id);

  const Graph& graph_;
  IdSets sets_;
  std::vector<Facts> facts_;
  std::vector<bool> has_no_clash_{true};  // by set
};

}  // namespace uir
