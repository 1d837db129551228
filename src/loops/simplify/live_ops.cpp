#include "loops/simplify/live_ops.h"

namespace uir {

void LiveOps::hold(NodeId id) { adjust(id, 1); }

void LiveOps::release(NodeId id) { adjust(id, -1); }

void LiveOps::adjust(NodeId id, int change) {
  if (holders_.size() <= id) holders_.resize(graph_.size());
  pending_.push_back(id);
  while (!pending_.empty()) {
    const NodeId next = pending_.back();
    pending_.pop_back();
    const bool was_held = holders_[next] > 0;
    holders_[next] += change;
    if (was_held == (holders_[next] > 0)) continue;
    const Node& node = graph_[next];
    held_nodes_ += change;
    if (node.op != Op::Const && node.op != Op::Param) count_ += change;
    pending_.insert(pending_.end(), node.operands.begin(), node.operands.end());
  }
}

int64_t count_ops(const Graph& graph, NodeIds roots) {
  LiveOps live(graph);
  for (NodeId root : roots) live.hold(root);
  return live.count();
}

}  // namespace uir
