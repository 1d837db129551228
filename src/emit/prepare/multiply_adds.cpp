#include "emit/prepare/multiply_adds.h"

#include <algorithm>

#include "emit/prepare/plan.h"

namespace uir::emit {
namespace {

constexpr NodeId kSeveral = kNoNode - 1;

// For each node, its only user, or kSeveral, or kNoNode.
std::vector<NodeId> find_users(const Plan& plan) {
  std::vector<NodeId> users(plan.graph.size(), kNoNode);
  for (NodeId id = plan.graph.size(); id-- > 0;) {
    if (users[id] == kNoNode && plan.timeline.time_of(id) == kNever) continue;
    for (NodeId operand : plan.graph[id].operands)
      users[operand] = users[operand] == kNoNode ? id : kSeveral;
  }
  return users;
}

class ReductionFinder {
 public:
  explicit ReductionFinder(const Plan& plan)
      : plan_(plan), graph_(plan.graph), users_(find_users(plan)) {
    for_each_statement(plan.body, [&](NodeId id) {
      if (graph_[id].op == Op::Read && !starts_update(id))
        other_reads_[storage_of(graph_[id])].push_back(plan.timeline.time_of(id));
    });
  }

  MultiplyAdds run() && {
    visit(plan_.body);
    return std::move(found_);
  }

 private:
  bool is_add(NodeId id) const {
    return id < kSeveral && graph_[id].op == Op::Add && graph_[id].dtype == DType::F32;
  }

  // Whether all that happens to this read is that terms are added to it, and it is written back.
  bool starts_update(NodeId read) const {
    NodeId user = users_[read];
    while (is_add(user)) user = users_[user];
    return user < kSeveral && graph_[user].op == Op::Write &&
           storage_of(graph_[user]) == storage_of(graph_[read]) &&
           plan_.offset(user) == plan_.offset(read) &&
           plan_.timeline.home_of(user) == plan_.timeline.home_of(read);
  }

  bool repeats(const Statement& loop, NodeId read) const {
    const auto stays = [&](const Linear::Term& term) {
      return graph_[term.atom].op == Op::Range
                 ? term.atom != loop.node
                 : plan_.depth_of(term.atom) < plan_.depth_of(loop.node);
    };
    return plan_.most_trips(loop.node) > 1 && std::ranges::all_of(plan_.offset(read).terms, stays);
  }

  // Some loop must update the same element on each trip, and read its storage for nothing else.
  bool is_running_sum(NodeId read) const {
    const auto loop = std::find_if(loops_.rbegin(), loops_.rend(),
                                   [&](const Statement* around) { return repeats(*around, read); });
    if (loop == loops_.rend()) return false;
    const std::vector<Time>& others = entry_of(other_reads_, storage_of(graph_[read]));
    const auto next = std::ranges::lower_bound(others, plan_.timeline.time_of((*loop)->node));
    return next == others.end() || *next > plan_.end_of(**loop);
  }

  void visit(const Block& block) {
    for (const Statement& statement : block) {
      if (graph_[statement.node].op == Op::Read && is_running_sum(statement.node)) {
        for (NodeId sum = statement.node; is_add(users_[sum]); sum = users_[sum])
          fuse(users_[sum], sum);
      }
      loops_.push_back(&statement);
      visit(statement.body);
      loops_.pop_back();
    }
  }

  void fuse(NodeId add, NodeId sum) {
    const NodeIds operands = graph_[add].operands;
    NodeId term = operands[operands[0] == sum ? 1 : 0];
    const bool subtracts = is_negation(graph_, term);
    if (subtracts) term = graph_[term].operands[0];
    const Node& product = graph_[term];
    if (product.op == Op::Mul)
      found_[add] = {sum, product.operands[0], product.operands[1], subtracts};
  }

  const Plan& plan_;
  const Graph& graph_;
  std::vector<NodeId> users_;
  std::map<NodeId, std::vector<Time>> other_reads_;  // by storage, those that start no update
  std::vector<const Statement*> loops_;
  MultiplyAdds found_;
};

}  // namespace

MultiplyAdds find_multiply_adds(const Plan& plan) { return ReductionFinder(plan).run(); }

}  // namespace uir::emit
