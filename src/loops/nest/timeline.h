// When things happen in a nest. Statements are numbered in program order, a loop before its body.
// The passes use this to ask whether a read may be put off until its value is needed.
#pragma once

#include <vector>

#include "loops/nest/nest.h"

namespace uir {

using Time = uint32_t;
constexpr Time kNever = UINT32_MAX;

class Timeline {
 public:
  Timeline(const Graph& graph, const Block& body);

  Time time_of(NodeId statement) const { return time_[statement]; }  // kNever for other nodes
  Time finish() const {
    return static_cast<Time>(statements_.size());
  }  // when the roots are needed
  bool is_loop(Time time) const;

  // The innermost loop that a value depends on, by its counter or by a read in it; or kNoNode.
  NodeId home_of(NodeId value) const { return home_[value]; }
  size_t depth_of(NodeId loop) const { return loop == kNoNode ? 0 : depth_[time_[loop]] + 1; }
  NodeId parent_of(NodeId statement) const { return parent_[time_[statement]]; }
  // The statement directly in `loop` that is or holds the one at `time`; kNever if there is none.
  Time lifted(Time time, NodeId loop) const;
  // The next statement of a read's own block that writes its storage, or kNever.
  Time overwritten_at(NodeId read) const { return overwritten_[time_[read]]; }

  // For each read, whether some use of it comes too late to read the memory afresh.
  std::vector<bool> reads_that_outlive_their_memory(NodeIds roots) const;

 private:
  void number(const Block& block, NodeId loop);
  void find_homes();
  void find_overwrites();

  const Graph& graph_;
  std::vector<NodeId> statements_;  // by time
  std::vector<NodeId> parent_;      // by time
  std::vector<uint32_t> depth_;     // by time
  std::vector<Time> overwritten_;   // by time
  std::vector<Time> time_;          // by node
  std::vector<NodeId> home_;        // by node
};

}  // namespace uir
