#include "lang/sugar/gradient.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "ir/post_order.h"

namespace uir {
namespace {

class Differentiator {
 public:
  explicit Differentiator(const Site& site)
      : site_(site), graph_(site.graph()), loss_(site.operands[0]), variable_(site.operands[1]) {}

  NodeId run() {
    find_dependents();
    if (!depends(loss_)) return zeros("does not depend on", "");
    for (const NodeId id : order_) expect_transparent(id);

    NodeState& loss = states_.at(loss_);
    loss.receives = true;
    loss.sum = graph_.real(1.0F);
    for (auto id = order_.rbegin(); id != order_.rend(); ++id) {
      if (*id != variable_ && states_.at(*id).receives) pass_on(*id);
    }
    const NodeId sum = states_.at(variable_).sum;
    return sum == kNoNode ? zeros("depends on", " only through integers or bools") : sum;
  }

 private:
  struct NodeState {
    bool depends = false;
    bool leads_back = false;  // a share given to it would reach the variable
    bool receives = false;
    NodeId sum = kNoNode;
  };

  bool depends(NodeId id) const { return id >= variable_ && states_.at(id).depends; }
  bool takes_share(NodeId id) const { return depends(id) && graph_[id].dtype == DType::F32; }

  // Nothing older than the variable can depend on it, which keeps each step of a long training
  // run from walking all the steps before.
  void find_dependents() {
    const auto is_done = [&](NodeId id) { return id < variable_ || states_.contains(id); };
    post_order(graph_, loss_, is_done, [&](NodeId id) {
      const Node& node = graph_[id];
      NodeState state{.depends = id == variable_, .leads_back = id == variable_};
      for (const NodeId operand : node.operands.subspan(node.op == Op::Call ? 1 : 0)) {
        if (node.op == Op::Detach || !depends(operand)) continue;
        state.depends = true;
        state.leads_back |= takes_share(operand) && states_.at(operand).leads_back;
      }
      states_.emplace(id, state);
      if (state.depends) order_.push_back(id);
    });
  }

  void pass_on(NodeId id) {
    expect_rule_for(id);
    const NodeIds operands = graph_[id].operands;
    const NodeId g = states_.at(id).sum;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!takes_share(operands[i])) continue;
      NodeState& operand = states_.at(operands[i]);
      operand.receives = true;
      if (!operand.leads_back) continue;
      const NodeId share = chain_rule(graph_, id, i, g);
      operand.sum = operand.sum == kNoNode ? share : graph_.apply(Op::Add, {operand.sum, share});
    }
  }

  void expect_transparent(NodeId id) const {
    const Op op = graph_[id].op;
    if (id == variable_) return;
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
  NodeId loss_;
  NodeId variable_;
  absl::flat_hash_map<NodeId, NodeState> states_;
  std::vector<NodeId> order_;  // the dependent nodes, operands first
};

}  // namespace

NodeId expand_gradient(const Site& site) {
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
  return Differentiator(site).run();
}

}  // namespace uir
