// Small sets of node ids, stored once each, so that an analysis can give every node a set.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace uir {

class IdSets {
 public:
  using Set = uint32_t;
  static constexpr Set kEmpty = 0;

  IdSets() { intern_wanted(); }

  NodeIds operator[](Set set) const { return *sets_[set]; }  // in ascending order
  bool contains(Set set, NodeId id) const;
  Set single(NodeId id);
  Set unite(Set a, Set b);
  Set without(Set set, NodeId id);

 private:
  struct Hash {
    size_t operator()(const std::vector<NodeId>& members) const;
  };

  Set intern_wanted();

  std::vector<NodeId> wanted_;  // a member, so that looking up a known set allocates nothing
  std::unordered_map<std::vector<NodeId>, Set, Hash> ids_;
  std::vector<const std::vector<NodeId>*> sets_;
};

}  // namespace uir
