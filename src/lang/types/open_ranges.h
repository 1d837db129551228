// The loop counters that each node depends on. They decide where it runs.
#pragma once

#include <vector>

#include "ir/graph.h"
#include "ir/id_sets.h"

namespace uir {

// Follows the graph as it grows. Throws InvalidInput past limits::kLoopDepth.
class OpenRanges {
 public:
  explicit OpenRanges(const Graph& graph) : graph_(graph) {}

  NodeIds of(NodeId id) { return sets_[set_of(id)]; }
  bool has(NodeId id, NodeId range) { return sets_.contains(set_of(id), range); }
  bool is_outside(NodeId id) { return set_of(id) == IdSets::kEmpty; }

 private:
  IdSets::Set set_of(NodeId id);

  const Graph& graph_;
  IdSets sets_;
  std::vector<IdSets::Set> open_;
};

}  // namespace uir
