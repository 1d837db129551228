#include "ir/id_sets.h"

#include <algorithm>
#include <iterator>

#include <absl/hash/hash.h>

namespace uir {

bool IdSets::contains(Set set, NodeId id) const {
  return std::ranges::binary_search(*sets_[set], id);
}

IdSets::Set IdSets::unite(Set a, Set b) {
  if (a == kEmpty) return b;
  if (a == b || b == kEmpty || std::ranges::includes(*sets_[a], *sets_[b])) return a;
  if (std::ranges::includes(*sets_[b], *sets_[a])) return b;
  wanted_.clear();
  std::ranges::set_union(*sets_[a], *sets_[b], std::back_inserter(wanted_));
  return intern_wanted();
}

IdSets::Set IdSets::single(NodeId id) {
  wanted_ = {id};
  return intern_wanted();
}

IdSets::Set IdSets::without(Set set, NodeId id) {
  wanted_ = *sets_[set];
  std::erase(wanted_, id);
  return intern_wanted();
}

IdSets::Set IdSets::intern_wanted() {
  const auto [entry, is_new] = ids_.try_emplace(wanted_, static_cast<Set>(sets_.size()));
  if (is_new) sets_.push_back(&entry->first);
  return entry->second;
}

size_t IdSets::Hash::operator()(const std::vector<NodeId>& members) const {
  return absl::HashOf(members);
}

}  // namespace uir
