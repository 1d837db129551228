#include "loops/nest/nest.h"

#include "ir/post_order.h"

namespace uir {
namespace {

// Works back from the last statement. A write is live if its storage is a buffer, or is read by a
// live read that comes later or shares a loop with it.
class Liveness {
 public:
  Liveness(const Graph& graph, NodeIds roots) : graph_(graph), live_(graph_.size()) {
    for (NodeId root : roots) mark(root);
  }

  void remove_dead(Block& top_level) {
    for (size_t i = top_level.size(); i-- > 0;) {
      collect_writes(top_level[i]);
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
  void collect_writes(const Statement& statement, NodeId loop = kNoNode) {
    const Node& node = graph_[statement.node];
    if (loop != kNoNode) loop_around_[statement.node] = loop;
    if (node.op == Op::Write) {
      (live_[storage_of(node)] ? pending_ : waiting_writes_[storage_of(node)])
          .push_back(statement.node);
    }
    for (const Statement& inner : statement.body) collect_writes(inner, statement.node);
  }

  void mark(NodeId root) {
    post_order(
        graph_, root, [&](NodeId id) { return live_[id]; },
        [&](NodeId id) {
          live_[id] = true;
          if (const auto loop = loop_around_.find(id); loop != loop_around_.end()) {
            pending_.push_back(loop->second);
          }
          if (const auto writes = waiting_writes_.find(id); writes != waiting_writes_.end()) {
            pending_.insert(pending_.end(), writes->second.begin(), writes->second.end());
          }
        });
  }

  void sweep(Block& block) const {
    std::erase_if(block, [&](const Statement& statement) { return !live_[statement.node]; });
    for (Statement& statement : block) sweep(statement.body);
  }

  const Graph& graph_;
  std::vector<bool> live_;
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
