// Which loop each node of a graph runs in. This is the only code that knows the placement rules.
//
// A loop is named by its range node, and the top level by kNoNode. A range counts as inside its own
// loop, and an end as just outside it.
#pragma once

#include <vector>

#include "ir/graph.h"

namespace uir {

class Placement {
 public:
  // 10-411 only: `node` would have to be in two loops, neither of which holds the other.
  struct Conflict {
    NodeId node;
    NodeId first_loop;
    NodeId second_loop;
  };

  // The graph must be well typed, with at most one end per range and one store per version.
  Placement(const Graph& graph, Dialect dialect);

  // A node is live if it is outside all ranges, or if such a node uses it. The rest never run.
  bool is_live(NodeId id) const { return live_[id]; }
  NodeId loop_of(NodeId id) const { return loop_[id]; }
  NodeId end_of(NodeId range) const { return partner_[range]; }
  NodeId parent_of(NodeId range) const { return loop_[partner_[range]]; }
  size_t depth_of(NodeId loop) const { return loop == kNoNode ? 0 : depth_[loop]; }
  // Whether `inner` is `outer` or lies within it.
  bool encloses(NodeId outer, NodeId inner) const;
  NodeId common_loop(NodeId a, NodeId b) const;

  // The buffer or alloc beneath a memory node, a load or a store.
  NodeId storage_of(NodeId id) const { return storage_[id]; }
  // The buffer, alloc or after that a memory node, a load or a store names, beneath any views.
  NodeId version_of(NodeId id) const { return version_[id]; }
  // The live store that writes this version, or kNoNode.
  NodeId store_into(NodeId version) const { return partner_[version]; }
  // The thread loop or the kernel at each of whose trips this alloc starts as zeros, or kNoNode.
  NodeId private_to(NodeId alloc) const;
  // The innermost loop with such an axis that is `loop` or lies around it, or kNoNode.
  NodeId around(NodeId loop, bool (*is_wanted)(Axis)) const;
  // Whether two afters in one block build on one version, so that the order of stores can depend
  // on which root asks.
  bool has_forks() const { return !fork_.empty(); }
  // For a branch of a fork, which is one such after, the fork's first branch. Otherwise kNoNode.
  NodeId fork_of(NodeId id) const { return has_forks() ? fork_[id] : kNoNode; }
  const std::vector<Conflict>& conflicts() const { return conflicts_; }

 private:
  friend class Placer;

  const Graph& graph_;
  std::vector<bool> live_;
  std::vector<NodeId> loop_;
  std::vector<NodeId> partner_;  // a range's end; a version's store
  std::vector<NodeId> storage_;
  std::vector<NodeId> version_;
  std::vector<uint16_t> depth_;
  std::vector<std::pair<NodeId, NodeId>> private_allocs_;  // sorted
  std::vector<Conflict> conflicts_;
  std::vector<NodeId> fork_;  // empty if there is none
};

}  // namespace uir
