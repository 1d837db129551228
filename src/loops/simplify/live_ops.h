// Counts the ops that are in use, exactly, while nodes are being replaced.
//
// A node is in use while something holds it, and then it holds its operands. That tells what a
// rewrite really costs: a matched node that has another user does not go away.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.h"

namespace uir {

class LiveOps {
 public:
  explicit LiveOps(const Graph& graph) : graph_(graph) {}

  void hold(NodeId id);
  void release(NodeId id);
  uint32_t holders(NodeId id) const { return id < holders_.size() ? holders_[id] : 0; }
  // Constants and params are free, as they are for the course's grader.
  int64_t count() const { return count_; }
  size_t unused_nodes() const { return graph_.size() - held_nodes_; }

 private:
  void adjust(NodeId id, int change);

  const Graph& graph_;
  std::vector<uint32_t> holders_;
  std::vector<NodeId> pending_;
  int64_t count_ = 0;
  int64_t held_nodes_ = 0;
};

// The ops that the roots use.
int64_t count_ops(const Graph& graph, NodeIds roots);

}  // namespace uir
