#include "ir/id_sets.h"

#include <algorithm>
#include <iterator>

namespace uir {

bool IdSets::contains(Set set, NodeId id) const {
  return std::ranges::binary_search(*sets_[set], id);
}

IdSets::Set IdSets::unite(Set a, Set b) {
  if (a == b || std::ranges::includes(*sets_[a], *sets_[b])) return a;
  if (std::ranges::includes(*sets_[b], *sets_[a])) return b;
  std::vector<NodeId> members;
  std::ranges::set_union(*sets_[a], *sets_[b], std::back_inserter(members));
  return intern(std::move(members));
}

IdSets::Set IdSets::without(Set set, NodeId id) {
  std::vector<NodeId> members = *sets_[set];
  std::erase(members, id);
  return intern(std::move(members));
}

IdSets::Set IdSets::intern(std::vector<NodeId> members) {
  const auto [entry, is_new] = ids_.emplace(std::move(members), static_cast<Set>(sets_.size()));
  if (is_new) sets_.push_back(&entry->first);
  return entry->second;
}

}  // namespace uir
