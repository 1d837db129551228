#include "loops/nest/nest.h"

#include "ir/post_order.h"

namespace uir {
namespace {

// Works back from the last statement. A write is live if its storage is a buffer, or is read by a
// live read that comes later or shares a loop with it.
class Liveness {
 public:
  Liveness(const Graph& graph, NodeIds roots)
      : graph_(graph), live_(graph_.size()), is_met_(graph_.size()), is_wanted_(graph_.size()) {
    for (NodeId root : roots) {
      is_wanted_[root] = true;
      mark(root);
    }
  }

  void remove_dead(Block& top_level) {
    for (size_t i = top_level.size(); i-- > 0;) {
      meet(top_level[i]);
      while (!pending_.empty()) {
        const NodeId next = pending_.back();
        pending_.pop_back();
        mark(next);
      }
      waiting_writes_.clear();
    }
    sweep(top_level);
  }

 private:
  // A write brings with it the trip count of every loop around it.
  void meet(const Statement& statement, NodeId loop = kNoNode) {
    const Node& node = graph_[statement.node];
    is_met_[statement.node] = true;
    if (loop != kNoNode) loop_around_[statement.node] = loop;
    if (node.op == Op::Read && live_[statement.node]) want(storage_of(node));
    if (node.op == Op::Write) {
      (is_wanted_[storage_of(node)] ? pending_ : waiting_writes_[storage_of(node)])
          .push_back(statement.node);
    }
    for (const Statement& inner : statement.body) meet(inner, statement.node);
  }

  void want(NodeId storage) {
    is_wanted_[storage] = true;
    if (const auto writes = waiting_writes_.extract(storage))
      pending_.insert(pending_.end(), writes.mapped().begin(), writes.mapped().end());
  }

  void mark(NodeId root) {
    post_order(
        graph_, root, [&](NodeId id) { return live_[id]; },
        [&](NodeId id) {
          live_[id] = true;
          if (const auto loop = loop_around_.find(id); loop != loop_around_.end()) {
            pending_.push_back(loop->second);
          }
          if (graph_[id].op == Op::Read && is_met_[id]) want(storage_of(graph_[id]));
        });
  }

  void sweep(Block& block) const {
    std::erase_if(block, [&](const Statement& statement) { return !live_[statement.node]; });
    for (Statement& statement : block) sweep(statement.body);
  }

  const Graph& graph_;
  std::vector<bool> live_;
  std::vector<bool> is_met_;     // statements that the walk has come to
  std::vector<bool> is_wanted_;  // storage whose contents matter at this point
  std::vector<NodeId> pending_;
  std::map<NodeId, NodeId> loop_around_;
  std::map<NodeId, std::vector<NodeId>> waiting_writes_;  // by storage
};

}  // namespace

Block statements_needed_by(const Graph& graph, Block body, NodeIds roots) {
  Liveness(graph, roots).remove_dead(body);
  return body;
}

void remove_dead_statements(Nest& nest) {
  nest.body = statements_needed_by(nest.program.graph, std::move(nest.body), nest.program.roots());
}

void keep_only_buffers(Nest& nest) {
  nest.program.asserts.clear();
  nest.program.out = kNoNode;
  remove_dead_statements(nest);
}

}  // namespace uir
