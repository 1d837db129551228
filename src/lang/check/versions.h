// The rules that tie stores, afters and ends together.
//
// Memory is a chain of versions: a store writes one, and an after names the next. These rules keep
// the chain unambiguous, so that there is one answer to "what does this load see?".
#pragma once

#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "lang/types/site.h"

namespace uir {

class Versions {
 public:
  explicit Versions(Checking& checking) : checking_(checking), graph_(checking.graph) {}

  // Checks a statement's node against those before it. Throws Refusal.
  void add(const Site& site, NodeId id);
  // A statement that failed may have been meant to close or to sequence `operand`.
  void excuse(NodeId operand, bool as_end);
  // Reports the ranges that are never closed, and the stores that are never sequenced.
  void finish();

 private:
  struct Memory {
    NodeId version;
    NodeId storage;
  };
  // A store under an end, and the version that its chain of afters starts from.
  struct Entry {
    NodeId store;
    NodeId version;
  };
  // By storage: the first entry, and then one that disagrees with it, if any does.
  using Entries = absl::flat_hash_map<NodeId, std::vector<Entry>>;

  Memory memory_of(NodeId id) const { return memory_.at(id); }
  Memory target_of(NodeId store) const { return memory_of(graph_[store].operands[0]); }
  void add_buffer(const Site& site, NodeId id);
  void add_store(const Site& site, NodeId id);
  void add_end(const Site& site, NodeId id);
  void add_after(const Site& site, NodeId id);
  void expect_loop_starts_at(const Site& site, NodeId version, NodeId end);
  void expect_writes(const Site& site, NodeId version, Entry entry) const;
  const Entries& entries_of(NodeId end);
  std::vector<NodeId> stores_under(NodeId effect, absl::flat_hash_set<NodeId>& seen) const;
  bool report_unclosed_ranges(NodeId id);

  Checking& checking_;
  const Graph& graph_;
  absl::flat_hash_map<NodeId, Memory> memory_;
  absl::flat_hash_map<std::string_view, NodeId> buffer_in_slot_;
  absl::flat_hash_map<NodeId, NodeId> store_into_;
  absl::flat_hash_map<NodeId, NodeId> end_of_;
  absl::flat_hash_map<NodeId, NodeId> outside_after_;
  absl::flat_hash_map<NodeId, Entries> entries_;
  absl::flat_hash_set<NodeId> sequenced_;  // effects
  absl::flat_hash_set<NodeId> excused_;    // ranges and versions
  absl::flat_hash_set<NodeId> unclosed_;
  std::vector<NodeId> stores_and_afters_;
};

}  // namespace uir
