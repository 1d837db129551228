// Small sets of node ids, stored once each, so that an analysis can give every node a set.
#pragma once

#include <map>
#include <vector>

#include "ir/graph.h"

namespace uir {

class IdSets {
 public:
  using Set = uint32_t;
  static constexpr Set kEmpty = 0;

  IdSets() { intern({}); }

  NodeIds operator[](Set set) const { return *sets_[set]; }  // in ascending order
  bool contains(Set set, NodeId id) const;
  Set single(NodeId id) { return intern({id}); }
  Set unite(Set a, Set b);
  Set without(Set set, NodeId id);

 private:
  Set intern(std::vector<NodeId> members);

  std::map<std::vector<NodeId>, Set> ids_;
  std::vector<const std::vector<NodeId>*> sets_;
};

}  // namespace uir
