#include "emit/prepare/launches.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "emit/prepare/plan.h"

namespace uir::emit {
namespace {

class LaunchFinder {
 public:
  explicit LaunchFinder(const Plan& plan)
      : plan_(plan),
        graph_(plan.graph),
        outlives_(plan.timeline.reads_that_outlive_their_memory({})) {}

  Launches run() && {
    divide(plan_.body);
    for (const auto& [first, launch] : result_.by_first_statement) save_reads_for(first, launch);
    std::erase_if(result_.by_first_statement,
                  [&](auto& entry) { return !does_work(entry.second); });
    std::erase_if(result_.first_of, [&](const auto& entry) {
      return !result_.by_first_statement.contains(entry.second);
    });
    return std::move(result_);
  }

 private:
  void divide(std::span<const Statement> block) {
    const auto holds_kernel = [&](const Statement& statement) {
      return has_kernel(graph_, statement);
    };
    while (!block.empty()) {
      const size_t serial = std::ranges::find_if(block, holds_kernel) - block.begin();
      if (serial > 0) {
        add({block.first(serial)});
      } else if (plan_.is_loop(block.front(), Axis::Global)) {
        add({block.first(1), true, threads_of(block.front())});
      } else {
        divide(block.front().body);
      }
      block = block.subspan(std::max<size_t>(serial, 1));
    }
  }

  int64_t threads_of(const Statement& kernel) const {
    int64_t threads = 1;
    for_each_statement(kernel.body, [&](NodeId id) {
      if (graph_[id].op != Op::Range || !is_phase(graph_[id].axis())) return;
      threads = plan_.most_trips(id) * (graph_[id].axis() == Axis::Warp ? kWarpThreads : 1);
    });
    return threads;
  }

  template <typename Visit>
  static void for_each_in(const Launch& launch, Visit visit) {
    for (const Statement& statement : launch.statements) {
      visit(statement.node);
      for_each_statement(statement.body, visit);
    }
  }

  void add(const Launch& launch) {
    const NodeId first = launch.statements.front().node;
    result_.by_first_statement[first] = launch;
    for_each_in(launch, [&](NodeId id) { result_.first_of[id] = first; });
  }

  // An alloc may be a local variable of its launch, or give its place in the arena to another.
  bool can_be_read_again(NodeId read) const {
    const NodeId storage = storage_of(graph_[read]);
    return !outlives_[read] && (graph_[storage].op == Op::Buffer || plan_.is_read_only(storage));
  }

  void save_reads_for(NodeId first, const Launch& launch) {
    absl::flat_hash_set<NodeId> seen;
    const auto is_done = [&](NodeId id) {
      if (graph_[id].op == Op::Read && result_.first_of.at(id) != first && !can_be_read_again(id)) {
        result_.saved_reads.insert(id);
        return true;
      }
      return seen.contains(id);
    };
    for_each_in(launch, [&](NodeId statement) {
      plan_.walk(statement, is_done, [&](NodeId id) { seen.insert(id); });
    });
  }

  bool does_work(const Launch& launch) const {
    return std::ranges::any_of(launch.statements, [&](const Statement& statement) {
      return graph_[statement.node].op != Op::Read || result_.saved_reads.contains(statement.node);
    });
  }

  const Plan& plan_;
  const Graph& graph_;
  const std::vector<bool> outlives_;
  Launches result_;
};

}  // namespace

bool Launches::share_a_thread(NodeId a, NodeId b) const {
  return first_of.contains(a) && first_of.contains(b) && first_of.at(a) == first_of.at(b) &&
         !by_first_statement.at(first_of.at(a)).is_kernel;
}

bool has_kernel(const Graph& graph, const Statement& statement) {
  return (graph[statement.node].op == Op::Range && graph[statement.node].axis() == Axis::Global) ||
         std::ranges::any_of(statement.body,
                             [&](const Statement& inner) { return has_kernel(graph, inner); });
}

Launches find_launches(const Plan& plan) { return LaunchFinder(plan).run(); }

}  // namespace uir::emit
