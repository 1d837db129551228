#include "lang/placement/placement.h"

#include <algorithm>
#include <map>

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "ir/access.h"
#include "ir/error.h"
#include "ir/limits.h"
#include "lang/text/rules.h"
#include "lang/types/open_ranges.h"

namespace uir {

// Fills in a Placement, one rule at a time.
class Placer {
 public:
  Placer(Placement& result, Dialect dialect)
      : graph_(result.graph_),
        result_(result),
        open_(graph_),
        inherits_(dialect != Dialect::Classic) {}

  void place() {
    find_live_nodes();
    link_memory();
    nest_loops();
    place_nodes();
    sink_loads();
    find_private_allocs();
    find_forks();
  }

 private:
  bool is_live(NodeId id, Op op) const { return result_.live_[id] && graph_[id].op == op; }

  void find_live_nodes() {
    std::vector<NodeId> outside;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (open_.is_outside(id)) outside.push_back(id);
    }
    result_.live_ = cone(graph_, outside);
  }

  void link_memory() {
    result_.version_.assign(graph_.size(), kNoNode);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (is_storage(node.op)) {
        result_.storage_[id] = result_.version_[id] = id;
      } else if (is_memory(node.op) || node.op == Op::Load || is_store(node.op)) {
        result_.storage_[id] = result_.storage_[node.operands[0]];
        result_.version_[id] = node.op == Op::After ? id : result_.version_[node.operands[0]];
      }
      if (result_.live_[id] && is_store(node.op)) result_.partner_[result_.version_[id]] = id;
      if (is_live(id, Op::End)) result_.partner_[node.operands.back()] = id;
    }
  }

  // Moves `id` into `loop`, unless it is already that deep.
  void require_inside(NodeId id, NodeId loop) {
    NodeId& current = result_.loop_[id];
    if (inherits_ && !result_.encloses(current, loop) && !result_.encloses(loop, current)) {
      std::vector<Placement::Conflict>& conflicts = result_.conflicts_;
      if (conflicts.empty() || conflicts.back().node != id)
        conflicts.push_back({id, current, loop});
    } else if (result_.depth_of(loop) > result_.depth_of(current)) {
      current = loop;
    }
  }

  // An outer loop's end comes after an inner loop's, so going backwards meets parents first.
  void nest_loops() {
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (!is_live(id, Op::End)) continue;
      const NodeIds operands = graph_[id].operands;
      const NodeId range = operands.back();
      for (NodeId outer : open_.of(id)) require_inside(id, outer);
      const size_t depth = result_.depth_of(result_.loop_[id]) + 1;
      if (depth > limits::kLoopDepth) {
        throw InvalidInput(
            graph_[range].origin, rule::kLimits,
            fmt::format("loops nest deeper than the limit of {}", limits::kLoopDepth));
      }
      result_.depth_[range] = static_cast<uint16_t>(depth);
      result_.loop_[range] = range;
      if (!inherits_) continue;
      for (NodeId effect : operands.first(operands.size() - 1)) require_inside(effect, range);
    }
  }

  void place_nodes() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (!result_.live_[id] || node.op == Op::Range || node.op == Op::End) continue;
      for (NodeId range : open_.of(id)) require_inside(id, range);
      if (!inherits_) continue;
      for (NodeId operand : node.operands) require_inside(id, result_.loop_[operand]);
    }
  }

  // The rule that makes an accumulator work: a load joins its users in the loop that overwrites it.
  void sink_loads() {
    absl::flat_hash_map<NodeId, NodeId> loop_of_users;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!result_.live_[id]) continue;
      for (NodeId operand : graph_[id].operands) {
        if (graph_[operand].op != Op::Load) continue;
        NodeId& loop = loop_of_users.try_emplace(operand, result_.loop_[id]).first->second;
        loop = result_.common_loop(loop, result_.loop_[id]);
      }
    }
    for (const auto& [load, loop] : loop_of_users) {
      if (sinks_into(load, loop)) result_.loop_[load] = loop;
    }
  }

  bool sinks_into(NodeId load, NodeId loop) const {
    const NodeId own = result_.loop_[load];
    const NodeId store = result_.store_into(result_.version_[load]);
    if (store == kNoNode || loop == own || !result_.encloses(own, loop)) return false;
    if (graph_[loop].operands[0] == load) return false;  // a trip count is needed before its loop
    NodeId outermost = loop;
    while (result_.parent_of(outermost) != own) outermost = result_.parent_of(outermost);
    return result_.encloses(outermost, result_.loop_[store]);
  }

  void find_private_allocs() {
    std::map<NodeId, NodeId> owners;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!result_.live_[id]) continue;
      for (const Access& access : accesses_of(graph_, id)) {
        const NodeId storage = result_.storage_[access.memory];
        if (graph_[storage].op != Op::Alloc) continue;
        const NodeId owner = result_.around(result_.loop_[id], owns_allocs);
        NodeId& only = owners.try_emplace(storage, owner).first->second;
        if (only != owner) only = kNoNode;
      }
    }
    result_.private_allocs_.assign(owners.begin(), owners.end());
  }

  // Without forks, a version has at most one after for each block around its store.
  void find_forks() {
    absl::flat_hash_map<std::pair<NodeId, NodeId>, NodeId> first_after;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_live(id, Op::After)) continue;
      const NodeId version = graph_[id].operands[0];
      const NodeId store = result_.store_into(version);
      const NodeId block =
          store == kNoNode ? kNoNode : result_.common_loop(result_.loop_[id], result_.loop_[store]);
      const NodeId first = first_after.try_emplace({version, block}, id).first->second;
      if (first == id) continue;
      result_.fork_.resize(graph_.size(), kNoNode);
      result_.fork_[first] = result_.fork_[id] = first;
    }
  }

  const Graph& graph_;
  Placement& result_;
  OpenRanges open_;
  bool inherits_;  // 10-411: a node also goes where its operands are, and into ends that list it
};

Placement::Placement(const Graph& graph, Dialect dialect)
    : graph_(graph),
      loop_(graph.size(), kNoNode),
      partner_(graph.size(), kNoNode),
      storage_(graph.size(), kNoNode),
      depth_(graph.size()) {
  Placer(*this, dialect).place();
}

bool Placement::encloses(NodeId outer, NodeId inner) const {
  while (depth_of(inner) > depth_of(outer)) inner = parent_of(inner);
  return inner == outer;
}

NodeId Placement::common_loop(NodeId a, NodeId b) const {
  while (a != b) {
    NodeId& deeper = depth_of(a) > depth_of(b) ? a : b;
    deeper = parent_of(deeper);
  }
  return a;
}

NodeId Placement::private_to(NodeId alloc) const {
  const auto found = std::ranges::lower_bound(private_allocs_, std::pair(alloc, NodeId{0}));
  return found != private_allocs_.end() && found->first == alloc ? found->second : kNoNode;
}

NodeId Placement::around(NodeId loop, bool (*is_wanted)(Axis)) const {
  while (loop != kNoNode && !is_wanted(graph_[loop].axis())) loop = parent_of(loop);
  return loop;
}

}  // namespace uir
