// An accumulator's reset seldom uses a counter, so it falls out of the loop that it was meant for.
// The graph is then that of a running total, and only the text tells the two apart: this reset is
// written below the loop's range.
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "lang/check/placed_rules.h"

namespace uir {
namespace {

class Resets {
 public:
  Resets(Checking& checking, const Placement& placement)
      : checking_(checking), graph_(checking.graph), placement_(placement) {}

  void warn() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!placement_.is_live(id)) continue;
      if (graph_[id].op == Op::Load) add_load(id);
      if (is_store(graph_[id].op)) add_store(id);
      if (graph_[id].op == Op::End) add_end(id);
    }
    for (const NodeId update : nested_stores_) {
      const NodeId reset = reset_before(update);
      if (reset == kNoNode) continue;
      if (const NodeId loop = loop_meant(reset, update); loop != kNoNode)
        report(reset, update, loop);
    }
  }

 private:
  void add_load(NodeId id) {
    const NodeId version = placement_.version_of(id);
    size_t& depth = deepest_load_[version];
    depth = std::max(depth, placement_.depth_of(placement_.loop_of(id)));
    if (graph_[version].op == Op::After && placement_.store_into(version) == kNoNode) {
      results_.emplace(placement_.loop_of(version), placement_.storage_of(id));
    }
  }

  void add_store(NodeId id) {
    const NodeId storage = placement_.storage_of(id);
    if (placement_.depth_of(placement_.loop_of(id)) >= 2) nested_stores_.push_back(id);
    for (NodeId loop = placement_.loop_of(id); loop != kNoNode; loop = placement_.parent_of(loop)) {
      NodeId& only = only_storage_.try_emplace(loop, storage).first->second;
      if (only != storage) only = kNoNode;
    }
  }

  // A store that an end lists, but does not hold, has a warning of its own.
  void add_end(NodeId id) {
    const NodeIds operands = graph_[id].operands;
    for (const NodeId effect : operands.first(operands.size() - 1)) {
      if (!is_store(graph_[effect].op)) continue;
      if (!placement_.encloses(operands.back(), placement_.loop_of(effect))) listed_.insert(effect);
    }
  }

  // The store that gives `update` its first value, without reading what was there.
  NodeId reset_before(NodeId update) const {
    const NodeId version = placement_.version_of(update);
    const auto load = deepest_load_.find(version);
    const bool accumulates =
        graph_[update].op == Op::Mma || (load != deepest_load_.end() && load->second >= 2);
    if (graph_[version].op != Op::After || !accumulates) return kNoNode;
    const NodeId before = graph_[version].operands[0];
    const NodeId reset = placement_.store_into(before);
    return deepest_load_.contains(before) || listed_.contains(reset) ? kNoNode : reset;
  }

  bool is_below(NodeId a, NodeId b) const {
    return checking_.statement_of(a) > checking_.statement_of(b);
  }

  // A loop around the fold, whose trips all use the same cell, and each of which gives a result.
  NodeId loop_meant(NodeId reset, NodeId update) const {
    const NodeId home =
        placement_.common_loop(placement_.loop_of(reset), placement_.loop_of(update));
    NodeId fold = kNoNode;
    for (NodeId loop = placement_.loop_of(update); loop != home;
         loop = placement_.parent_of(loop)) {
      if (checking_.open.has(graph_[update].operands[0], loop)) continue;
      if (fold != kNoNode && is_below(reset, loop)) {
        if (results_.contains({loop, placement_.storage_of(update)})) return loop;
        if (is_below(fold, reset) && only_storage_.at(loop) == kNoNode) return loop;
      }
      fold = loop;
    }
    return kNoNode;
  }

  void report(NodeId reset, NodeId update, NodeId loop) {
    const std::string counter = checking_.name_of(loop);
    checking_.warn(
        {checking_.statement_of(reset),
         rule::kPlacement,
         fmt::format(
             "{0} is reset once, before the loop {1}, not on each trip: this store does not "
             "depend on {1}",
             checking_.name_of(placement_.storage_of(reset)), counter),
         fmt::format("to hold it in the loop, add `mul {0} 0` to its offset; if a running total is "
                     "meant, write it above {0}",
                     counter),
         {checking_.note(update,
                         fmt::format("so each trip of {} goes on from the last", counter))}});
  }

  Checking& checking_;
  const Graph& graph_;
  const Placement& placement_;
  std::vector<NodeId> nested_stores_;
  absl::flat_hash_map<NodeId, size_t> deepest_load_;  // by version
  absl::flat_hash_map<NodeId, NodeId> only_storage_;  // that a loop writes; kNoNode for several
  absl::flat_hash_set<std::pair<NodeId, NodeId>>
      results_;  // a loop, and storage that it ends by reading
  absl::flat_hash_set<NodeId> listed_;
};

}  // namespace

void warn_of_hoisted_resets(Checking& checking, const Placement& placement) {
  Resets(checking, placement).warn();
}

}  // namespace uir
