#include "lang/placement/execution_order.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "ir/access.h"
#include "ir/error.h"
#include "ir/post_order.h"
#include "lang/text/rules.h"
#include "lang/types/open_ranges.h"

namespace uir {
namespace {

// Schedules items: the nodes of a block, among which an end stands for its whole loop.
class Orderer {
 public:
  Orderer(const Graph& graph, const Placement& placement, NodeIds roots)
      : graph_(graph),
        placement_(placement),
        state_(graph.size(), State::Unneeded),
        rank_(graph.size()) {
    find_needed(roots);
    collect_prerequisites();
  }

  Ordering run() && {
    if (!place_block(kNoNode)) result_.order.clear();
    return std::move(result_);
  }

 private:
  enum class State : uint8_t { Unneeded, Waiting, Visiting, Placed };
  struct Prerequisite {
    NodeId item;
    Ordering::Constraint reason;
  };

  bool is_needed(NodeId id) const { return id != kNoNode && state_[id] != State::Unneeded; }

  void find_needed(NodeIds roots) {
    std::vector<NodeId> pending(roots.begin(), roots.end());
    uint32_t visited = 0;
    std::set<NodeId> forks;
    for (size_t i = 0; i < pending.size(); ++i) {
      post_order(
          graph_, pending[i], [&](NodeId id) { return is_needed(id); },
          [&](NodeId id) {
            state_[id] = State::Waiting;
            rank_[id] = visited++;
            const NodeId fork = placement_.fork_of(id);
            order_matters_ |= fork != kNoNode && !forks.insert(fork).second;
            // In 10-411 a node can be in a loop whose end is not among its users.
            const NodeId loop = placement_.loop_of(id);
            if (loop != kNoNode) pending.push_back(placement_.end_of(loop));
          });
    }
    if (!order_matters_) std::iota(rank_.begin(), rank_.end(), 0);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (is_needed(id) && graph_[id].op != Op::Range) items_[placement_.loop_of(id)].push_back(id);
    }
  }

  NodeId item_in(NodeId block, NodeId id) const {
    while (placement_.loop_of(id) != block) id = placement_.end_of(placement_.loop_of(id));
    return id;
  }

  template <typename Visit>
  void for_each_prerequisite(Visit visit) const {
    const auto constrain = [&](NodeId earlier, NodeId later) {
      const NodeId block =
          placement_.common_loop(placement_.loop_of(earlier), placement_.loop_of(later));
      const NodeId first = item_in(block, earlier);
      const NodeId second = item_in(block, later);
      if (first != second || first == earlier) visit(second, Prerequisite{first, {earlier, later}});
    };
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_needed(id)) continue;
      for (NodeId operand : graph_[id].operands) {
        if (graph_[operand].op != Op::Range) constrain(operand, id);
      }
      for (const Access& access : accesses_of(graph_, id)) {
        const NodeId store = placement_.store_into(placement_.version_of(access.memory));
        if (!access.writes && is_needed(store)) constrain(id, store);
      }
    }
  }

  // Item i's prerequisites end up at first_[i] to first_[i + 1], in order of rank.
  void collect_prerequisites() {
    first_.assign(graph_.size() + 1, 0);
    for_each_prerequisite([&](NodeId item, Prerequisite) { ++first_[item]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    prerequisites_.resize(first_.back());
    for_each_prerequisite([&](NodeId item, Prerequisite p) { prerequisites_[--first_[item]] = p; });
    for (NodeId id = 0; id < graph_.size(); ++id) {
      std::ranges::sort(prerequisites_.begin() + first_[id],
                        prerequisites_.begin() + first_[id + 1], {}, [&](const Prerequisite& p) {
                          return std::tuple(rank_[p.item], p.reason.earlier, p.reason.later);
                        });
    }
  }

  bool place_block(NodeId block) {
    std::vector<NodeId>& items = items_[block];
    if (order_matters_) std::ranges::sort(items, {}, [&](NodeId id) { return rank_[id]; });
    Path path;
    return std::ranges::all_of(items,
                               [&](NodeId item) { return place_with_prerequisites(item, path); });
  }

  using Path = std::vector<std::pair<NodeId, uint32_t>>;  // an item, and its next prerequisite

  bool place_with_prerequisites(NodeId root, Path& path) {
    const auto enter = [&](NodeId item) {
      if (state_[item] == State::Placed) return;
      state_[item] = State::Visiting;
      path.emplace_back(item, first_[item]);
    };
    for (enter(root); !path.empty();) {
      const NodeId item = path.back().first;
      if (path.back().second == first_[item + 1]) {
        path.pop_back();
        if (!place(item)) return false;
        continue;
      }
      const NodeId next = prerequisites_[path.back().second++].item;
      if (state_[next] == State::Visiting) {
        record_cycle(path, next);
        return false;
      }
      enter(next);
    }
    return true;
  }

  bool place(NodeId item) {
    state_[item] = State::Placed;
    if (graph_[item].op == Op::End) {
      const NodeId range = graph_[item].operands.back();
      result_.order.push_back(range);
      if (!place_block(range)) return false;
    }
    result_.order.push_back(item);
    return true;
  }

  void record_cycle(const Path& path, NodeId start) {
    for (size_t i = path.size(); i-- > 0;) {
      result_.cycle.push_back(prerequisites_[path[i].second - 1].reason);
      if (path[i].first == start) return;
    }
  }

  const Graph& graph_;
  const Placement& placement_;
  std::vector<State> state_;
  std::vector<uint32_t> rank_;
  bool order_matters_ = false;  // the roots need two branches of one fork
  std::map<NodeId, std::vector<NodeId>> items_;
  std::vector<uint32_t> first_;
  std::vector<Prerequisite> prerequisites_;
  Ordering result_;
};

// Takes out of `waiting` the first root, and each other one that can share an execution with it.
std::vector<size_t> take_group(const Graph& graph, const Placement& placement, NodeIds roots,
                               std::vector<size_t>& waiting) {
  std::vector<bool> is_seen(graph.size());
  std::vector<bool> strays(graph.size());  // it needs a branch other than the one that was taken
  std::map<NodeId, NodeId> branch_taken;
  const auto visit = [&](NodeId id) {
    const NodeId fork = placement.fork_of(id);
    is_seen[id] = true;
    strays[id] = std::ranges::any_of(graph[id].operands, [&](NodeId x) { return strays[x]; }) ||
                 (fork != kNoNode && branch_taken.emplace(fork, id).first->second != id);
  };
  std::vector<size_t> group;
  std::erase_if(waiting, [&](size_t i) {
    if (!group.empty() && strays[roots[group.front()]]) return false;
    post_order(
        graph, roots[i], [&](NodeId id) { return is_seen[id]; }, visit);
    if (!group.empty() && strays[roots[i]]) return false;
    group.push_back(i);
    return true;
  });
  return group;
}

}  // namespace

Ordering order_of(const Graph& graph, const Placement& placement, NodeIds roots) {
  return Orderer(graph, placement, roots).run();
}

Ordering order_all(const Graph& graph, const Placement& placement) {
  std::vector<NodeId> live;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (placement.is_live(id)) live.push_back(id);
  }
  return order_of(graph, placement, live);
}

std::vector<NodeId> execution_order(const Graph& graph, const Placement& placement, NodeIds roots) {
  Ordering result = order_of(graph, placement, roots);
  if (!result.cycle.empty()) {
    throw InvalidInput(graph[result.cycle.front().later].origin, rule::kOrder,
                       "once calls are inlined, this would have to run before itself");
  }
  return std::move(result.order);
}

std::vector<std::vector<size_t>> execution_groups(const Program& program,
                                                  const Placement& placement, NodeIds roots) {
  std::vector<size_t> waiting(roots.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  if (!placement.has_forks()) return {waiting};
  std::vector<std::vector<size_t>> groups;
  if (program.header.dialect == Dialect::Classic) {
    while (!waiting.empty()) groups.push_back(take_group(program.graph, placement, roots, waiting));
  }
  // In 10-411 a root can bring along a loop that it does not use, with any branch in it.
  for (size_t i : waiting) groups.push_back({i});
  return groups;
}

std::vector<NodeId> final_versions(const Program& program) {
  const Graph& graph = program.graph;
  OpenRanges open(graph);
  std::vector<NodeId> next(graph.size(), kNoNode);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::After && open.is_outside(id)) next[graph[id].operands[0]] = id;
  }
  std::vector<NodeId> versions = program.buffers;
  for (NodeId& version : versions) {
    while (next[version] != kNoNode) version = next[version];
  }
  return versions;
}

}  // namespace uir
