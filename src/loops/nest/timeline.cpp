#include "loops/nest/timeline.h"

#include <algorithm>

namespace uir {

Timeline::Timeline(const Graph& graph, const Block& body)
    : graph_(graph), time_(graph.size(), kNever), home_(graph.size(), kNoNode) {
  number(body, kNoNode);
  find_homes();
  find_overwrites();
}

void Timeline::number(const Block& block, NodeId loop) {
  for (const Statement& statement : block) {
    time_[statement.node] = finish();
    statements_.push_back(statement.node);
    parent_.push_back(loop);
    depth_.push_back(depth_of(loop));
    number(statement.body, statement.node);
  }
}

void Timeline::find_homes() {
  for (NodeId id = 0; id < home_.size(); ++id) {
    if (time_[id] != kNever) {
      home_[id] = graph_[id].op == Op::Range ? id : parent_[time_[id]];
      continue;
    }
    for (NodeId operand : graph_[id].operands) {
      if (depth_of(home_[operand]) > depth_of(home_[id])) home_[id] = home_[operand];
    }
  }
}

void Timeline::find_overwrites() {
  overwritten_.assign(finish(), kNever);
  std::vector<Time> next_write(graph_.size(), kNever);
  for (Time time = finish(); time-- > 0;) {
    const Node& node = graph_[statements_[time]];
    if (node.op == Op::Write) next_write[storage_of(node)] = time;
    if (node.op == Op::Read)
      overwritten_[time] = lifted(next_write[storage_of(node)], parent_[time]);
  }
}

bool Timeline::is_loop(Time time) const {
  return time < finish() && graph_[statements_[time]].op == Op::Range;
}

Time Timeline::lifted(Time time, NodeId loop) const {
  if (time >= finish()) return loop == kNoNode ? time : kNever;
  while (parent_[time] != loop) {
    if (parent_[time] == kNoNode) return kNever;
    time = time_[parent_[time]];
  }
  return time;
}

std::vector<bool> Timeline::reads_that_outlive_their_memory(NodeIds roots) const {
  std::vector<Time> last_use(time_.size(), 0);
  for (NodeId root : roots) last_use[root] = finish();
  std::vector<bool> outlives(time_.size());
  for (auto id = static_cast<NodeId>(time_.size()); id-- > 0;) {
    const Time evaluated = std::max(last_use[id], time_[id] == kNever ? 0 : time_[id]);
    const bool is_read = graph_[id].op == Op::Read && time_[id] != kNever;
    if (is_read && overwritten_at(id) != kNever) {
      // A write computes its value before it stores it, so a use in the write itself is in time.
      const Time limit = overwritten_at(id) + (is_loop(overwritten_at(id)) ? 0 : 1);
      outlives[id] = last_use[id] >= limit;
    }
    // A read that is put off takes its offset along.
    const bool stays = time_[id] != kNever && (!is_read || outlives[id]);
    for (NodeId operand : graph_[id].operands) {
      last_use[operand] = std::max(last_use[operand], stays ? time_[id] : evaluated);
    }
  }
  return outlives;
}

}  // namespace uir
