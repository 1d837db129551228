#include "emit/prepare/landmarks.h"

#include <algorithm>

#include "emit/prepare/plan.h"
#include "loops/nest/accesses.h"

namespace uir::emit {
namespace {

class LandmarkFinder {
 public:
  explicit LandmarkFinder(const Plan& plan) : plan_(plan), graph_(plan.graph) {}

  Landmarks run() && {
    find_tiles(plan_.body);
    if (!tile_operands_.empty()) find_packings(plan_.body);
    return std::move(result_);
  }

 private:
  bool is_local(NodeId storage) const {
    return graph_[storage].op == Op::Alloc &&
           plan_.storage.allocations.at(storage).storage_class == StorageClass::Local;
  }

  bool is_unrolled(NodeId id) const {
    return graph_[id].op == Op::Range && graph_[id].axis() == Axis::Upcast &&
           entry_of(plan_.unrolling, id) != 1;
  }

  bool updates_tile(NodeId write, NodeId loop) const {
    const NodeId storage = storage_of(graph_[write]);
    const std::vector<Linear::Term>& terms = plan_.offset(write).terms;
    return is_local(storage) && graph_[storage].size() > plan_.target.lanes && !terms.empty() &&
           plan_.timeline.depth_of(plan_.storage.allocations.at(storage).scope) <
               plan_.depth_of(loop) &&
           std::ranges::all_of(terms, [&](const Linear::Term& term) {
             return is_unrolled(term.atom) && plan_.depth_of(term.atom) > plan_.depth_of(loop);
           });
  }

  NodeId tile_in(const Block& block, NodeId loop) const {
    for (const Statement& statement : block) {
      const Node& node = graph_[statement.node];
      if (node.op == Op::Write && updates_tile(statement.node, loop)) return storage_of(node);
      const NodeId tile = is_unrolled(statement.node) ? tile_in(statement.body, loop) : kNoNode;
      if (tile != kNoNode) return tile;
    }
    return kNoNode;
  }

  void find_tiles(const Block& block) {
    for (const Statement& loop : block) {
      const bool repeats = plan_.is_loop(loop, Axis::Loop) && !plan_.runs_once(loop.node);
      const NodeId tile = repeats ? tile_in(loop.body, loop.node) : kNoNode;
      if (tile == kNoNode) {
        find_tiles(loop.body);
        continue;
      }
      result_.register_tiles[loop.node] = tile;
      for (NodeId id : accesses_in(graph_, loop)) tile_operands_.insert(storage_of(graph_[id]));
    }
  }

  // It may pass through local arrays, and may put constants where there is nothing to copy.
  std::optional<Landmarks::Packing> as_packing(const Statement& loop) const {
    std::set<NodeId> sources;
    std::set<NodeId> destinations;
    for (NodeId id : accesses_in(graph_, loop)) {
      const Node& access = graph_[id];
      const bool is_write = access.op == Op::Write;
      if (is_write && !is_copied(value_of(access))) return std::nullopt;
      if (!is_local(storage_of(access)))
        (is_write ? destinations : sources).insert(storage_of(access));
    }
    if (sources.size() != 1 || destinations.size() != 1) return std::nullopt;
    const NodeId panels = *destinations.begin();
    if (graph_[panels].op != Op::Alloc || !tile_operands_.contains(panels)) return std::nullopt;
    return Landmarks::Packing{*sources.begin(), panels};
  }

  bool is_copied(NodeId value) const {
    const auto is_plain = [&](NodeId id) {
      return graph_[id].op == Op::Read || graph_[id].op == Op::Const;
    };
    const Node& node = graph_[value];
    return node.op == Op::Where ? std::ranges::all_of(node.operands.subspan(1), is_plain)
                                : is_plain(value);
  }

  void find_packings(const Block& block) {
    for (const Statement& loop : block) {
      if (!plan_.is_loop(loop)) continue;
      if (const auto packing = as_packing(loop)) {
        result_.packings[loop.node] = *packing;
      } else {
        find_packings(loop.body);
      }
    }
  }

  const Plan& plan_;
  const Graph& graph_;
  std::set<NodeId> tile_operands_;
  Landmarks result_;
};

}  // namespace

Landmarks find_landmarks(const Plan& plan) { return LandmarkFinder(plan).run(); }

}  // namespace uir::emit
