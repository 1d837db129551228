#include "lang/sugar/gradient.h"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "ir/post_order.h"

namespace uir {

// The part of a loss's cone from `oldest` on, in post-order, with the uses of each node.
struct Tape {
  using Position = uint32_t;
  struct Use {
    Position user;
    uint32_t operand;
  };
  struct Entry {
    NodeId node;
    std::vector<Use> uses;  // those that make the user depend on it
    bool reaches_loss = false;
    bool receives = false;  // it reaches the loss through f32 nodes alone
    // These two are set on a node only if they are on all its users.
    bool is_checked = false;
    bool is_summed = false;
    NodeId sum = kNoNode;
  };

  Tape(const Graph& graph, NodeId loss, NodeId first) : oldest(first) {
    const auto is_done = [&](NodeId id) { return id < oldest || positions.contains(id); };
    post_order(graph, loss, is_done, [&](NodeId id) {
      positions[id] = entries.size();
      entries.push_back({id});
    });
    if (!entries.empty()) entries.back().reaches_loss = entries.back().receives = true;
    for (Position user = entries.size(); user-- > 0;) link_operands(graph, user);
  }

  void link_operands(const Graph& graph, Position user) {
    const Node& node = graph[entries[user].node];
    if (node.op == Op::Detach) return;
    for (uint32_t i = node.op == Op::Call ? 1 : 0; i < node.operands.size(); ++i) {
      if (node.operands[i] < oldest) continue;
      Entry& operand = entries[positions.at(node.operands[i])];
      operand.uses.push_back({user, i});
      operand.reaches_loss |= entries[user].reaches_loss;
      operand.receives |= entries[user].receives && graph[operand.node].dtype == DType::F32;
    }
  }

  NodeId oldest;
  std::vector<Entry> entries;
  absl::flat_hash_map<NodeId, Position> positions;
};

namespace {

// Goes up from the variable, as far as no earlier gradient of this loss has been.
class Differentiator {
 public:
  Differentiator(const Site& site, Tape& tape)
      : site_(site), graph_(site.graph()), variable_(site.operands[1]), tape_(tape) {}

  NodeId run() {
    const auto start = tape_.positions.find(variable_);
    if (start == tape_.positions.end() || !at(start->second).reaches_loss)
      return zeros("does not depend on", "");
    check_dependents(start->second);
    if (!at(start->second).receives) return zeros("depends on", " only through integers or bools");
    pass_shares_down_to(start->second);
    return at(start->second).sum;
  }

 private:
  using Position = Tape::Position;

  Tape::Entry& at(Position position) { return tape_.entries[position]; }

  void check_dependents(Position variable) {
    std::vector<Position> found{variable};
    for (size_t i = 0; i < found.size(); ++i) {
      for (const Tape::Use& use : at(found[i]).uses) {
        if (!std::exchange(at(use.user).is_checked, true)) found.push_back(use.user);
      }
    }
    found.erase(found.begin());
    std::ranges::sort(found);
    for (const Position position : found) expect_transparent(at(position).node);
    for (auto position = found.rbegin(); position != found.rend(); ++position) {
      if (at(*position).receives) expect_rule_for(at(*position).node);
    }
  }

  void pass_shares_down_to(Position variable) {
    tape_.entries.back().sum = graph_.real(1.0F);
    std::vector<std::pair<Tape::Use, Position>> shares;
    for (std::vector<Position> pending{variable}; !pending.empty();) {
      const Position next = pending.back();
      pending.pop_back();
      if (std::exchange(at(next).is_summed, true)) continue;
      for (const Tape::Use& use : at(next).uses) {
        if (!at(use.user).receives) continue;
        shares.emplace_back(use, next);
        pending.push_back(use.user);
      }
    }
    std::ranges::sort(shares, {}, [](const auto& share) {
      return std::pair(-int64_t{share.first.user}, share.first.operand);
    });
    for (const auto& [use, receiver] : shares) {
      const NodeId share = chain_rule(graph_, at(use.user).node, use.operand, at(use.user).sum);
      NodeId& sum = at(receiver).sum;
      sum = sum == kNoNode ? share : graph_.apply(Op::Add, {sum, share});
    }
  }

  void expect_transparent(NodeId id) const {
    const Op op = graph_[id].op;
    if (op == Op::Call) refuse(id, "a call", "write the body's ops out");
    if (is_memory(op) || is_effect(op) || op == Op::Load || op == Op::Range) {
      refuse(id, "memory or a loop", "keep the path from the variable to the loss in tensor ops");
    }
  }

  void expect_rule_for(NodeId id) const {
    const Node& node = graph_[id];
    if (node.op == Op::Reduce && node.fold() == Op::Mul) refuse(id, "a product reduce", "");
    if (node.op != Op::Window && node.op != Op::Index) return;
    const Dims source = graph_[node.operands[0]].shape;
    for (size_t axis = 0; axis + 1 < node.operands.size(); ++axis) {
      const std::optional<int64_t> at = graph_.integer_value(node.operands[axis + 1]);
      if (!at) {
        refuse(id, node.op == Op::Index ? "a computed index" : "a window at a computed offset",
               "select with a mask and `where` instead");
      }
      if (*at < 0 || *at >= source[axis]) refuse(id, "an index that is out of range", "");
    }
  }

  [[noreturn]] void refuse(NodeId obstacle, std::string_view what, std::string help) const {
    Diagnostic error =
        site_.error({}, rule::kGradients, fmt::format("a gradient cannot flow through {}", what),
                    std::move(help));
    error.notes.push_back(site_.checking.note(
        obstacle, fmt::format("{} depends on {} through this", site_.name(0), site_.name(1))));
    throw Refusal(std::move(error));
  }

  NodeId zeros(std::string_view verb, std::string_view how) {
    site_.checking.warn(site_.error(
        site_.atoms[1].span, rule::kGradients,
        fmt::format("this gradient is always zero: the loss {} {} {}{}", site_.name(0), verb,
                    site_.name(1), how),
        how.empty()
            ? "name the very value that the loss was computed from, with no `detach` between"
            : ""));
    return graph_.filled(Scalar::of(0.0F), graph_[variable_].shape);
  }

  const Site& site_;
  Graph& graph_;
  NodeId variable_;
  Tape& tape_;
};

}  // namespace

// Nothing older than the variable can depend on it, which keeps each step of a long training run
// from walking all the steps before. A tape that is too short is made again, at least twice as
// long.
std::shared_ptr<Tape> Gradients::take_tape(const Graph& graph, NodeId loss, NodeId variable) {
  constexpr size_t kMostRecordedPerNode = 8;
  NodeId oldest = variable;
  if (auto known = tapes_.extract(loss)) {
    const NodeId reach = known.mapped()->oldest;
    if (reach <= variable) return std::move(known.mapped());
    if (reach < loss) oldest = std::min(variable, reach - std::min(reach, loss - reach));
  }
  if (nodes_recorded_ > kMostRecordedPerNode * graph.size()) *this = {};
  auto tape = std::make_shared<Tape>(graph, loss, oldest);
  nodes_recorded_ += tape->entries.size();
  return tape;
}

NodeId Gradients::expand(const Site& site) {
  site.expect_count(2);
  site.expect_values();
  if (site[0].dtype != DType::F32 || !site[0].is_scalar()) {
    site.refuse_types({0}, rule::kGradients, "an f32 scalar as the loss",
                      site[0].is_scalar() ? "" : "sum it first, with `reduce`");
  }
  if (site[1].dtype != DType::F32) site.refuse_types({1}, rule::kGradients, "an f32 variable");
  if (site[1].op == Op::Const) {
    site.refuse(site.atoms[1].span, rule::kGradients,
                "the variable cannot be a constant, since equal constants are all one node",
                "load it from a buffer, or wrap it in `stage`");
  }
  site.expect_outside_loops("", "differentiate tensor ops, outside the loop");
  // A refusal leaves the tape half marked, so it goes back only afterwards.
  std::shared_ptr<Tape> tape = take_tape(site.graph(), site.operands[0], site.operands[1]);
  const NodeId gradient = Differentiator(site, *tape).run();
  tapes_[site.operands[0]] = std::move(tape);
  return gradient;
}

}  // namespace uir
