// Native rules about elementwise ops.
#include <algorithm>
#include <array>

#include "ir/evaluate.h"
#include "loops/nest/linear.h"
#include "loops/simplify/native_rules.h"

namespace uir::native {
namespace {

// Each add of a sum is looked at with all that is below it, so long sums are left in pieces.
constexpr int kLargestCollectedSum = 24;

NodeId swapped(Graph& graph, const Node& node) {
  return graph.apply(node.op, {node.operands[1], node.operands[0]});
}

// A value that is one of two constants, by a condition. A plain constant has no condition.
struct Choice {
  NodeId condition;
  Scalar if_true;
  Scalar if_false;
};

std::optional<Choice> as_choice(const Graph& graph, NodeId id) {
  if (const std::optional<Scalar> value = constant_of(graph, id)) {
    return Choice{kNoNode, *value, *value};
  }
  const Node& node = graph[id];
  const Scalar yes = Scalar::of(true);
  const Scalar no = Scalar::of(false);
  if (node.op == Op::Where) {
    const std::optional<Scalar> a = constant_of(graph, node.operands[1]);
    const std::optional<Scalar> b = constant_of(graph, node.operands[2]);
    if (a && b) return Choice{node.operands[0], *a, *b};
  }
  if (node.op == Op::Cast && graph[node.operands[0]].dtype == DType::Bool) {
    const auto converted = [&](Scalar x) { return evaluate(Op::Cast, node.dtype, x).value_or(x); };
    return Choice{node.operands[0], converted(yes), converted(no)};
  }
  if (node.op == Op::Xor && constant_of(graph, node.operands[1]) == yes) {
    return Choice{node.operands[0], no, yes};
  }
  if (node.dtype == DType::Bool) return Choice{id, yes, no};
  return std::nullopt;
}

// The ops that build() writes for this form.
int64_t size_of(const Linear& form) {
  const auto is_scaled = [](const Linear::Term& term) { return term.scale != 1; };
  const int64_t summands = std::ssize(form.terms) + (form.constant != 0 ? 1 : 0);
  return std::max<int64_t>(summands - 1, 0) + std::ranges::count_if(form.terms, is_scaled);
}

}  // namespace

NodeId fold_constants(Facts& facts, NodeId id) {
  const std::optional<Scalar> value = facts.folded(id);
  return value ? facts.filled(*value, facts.graph()[id].shape) : kNoNode;
}

NodeId known_value(Facts& facts, NodeId id) {
  const Node& node = facts.graph()[id];
  const bool picks = node.op == Op::Index || node.op == Op::Param || node.op == Op::Reduce;
  if (!is_elementwise(node.op) && !(picks && node.is_scalar())) return kNoNode;
  const Interval bounds = facts.bounds().of(id);
  if (node.dtype == DType::F32 || !bounds.is_fixed()) return kNoNode;
  return facts.filled({node.dtype, static_cast<uint32_t>(bounds.lo)}, node.shape);
}

NodeId constant_last(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (!is_commutative(node.op) || !constant_of(graph, node.operands[0])) return kNoNode;
  return constant_of(graph, node.operands[1]) ? kNoNode : swapped(graph, node);
}

NodeId commuted_twin(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  const auto could_serve_twin = [&](NodeId operand) {
    return facts.live().holders(operand) > 1 && !constant_of(graph, operand);
  };
  if (!is_commutative(node.op) || !std::ranges::all_of(node.operands, could_serve_twin)) {
    return kNoNode;
  }
  const NodeId twin = swapped(graph, node);
  return facts.live().holders(twin) > 0 ? twin : kNoNode;
}

NodeId two_values(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  if (!is_elementwise(node.op)) return kNoNode;
  NodeId condition = kNoNode;
  bool absorbs_an_op = false;
  std::array<Scalar, 3> yes;
  std::array<Scalar, 3> no;
  for (size_t i = 0; i < node.operands.size(); ++i) {
    const std::optional<Choice> choice = as_choice(graph, node.operands[i]);
    if (!choice) return kNoNode;
    yes[i] = choice->if_true;
    no[i] = choice->if_false;
    if (choice->condition == kNoNode) continue;
    if (condition != kNoNode && condition != choice->condition) return kNoNode;
    condition = choice->condition;
    absorbs_an_op = absorbs_an_op || condition != node.operands[i];
  }
  if (!absorbs_an_op) return kNoNode;
  const std::optional<Scalar> a = evaluate(node.op, node.dtype, yes[0], yes[1], yes[2]);
  const std::optional<Scalar> b = evaluate(node.op, node.dtype, no[0], no[1], no[2]);
  if (!a || !b) return kNoNode;
  return graph.apply(Op::Where,
                     {condition, facts.filled(*a, node.shape), facts.filled(*b, node.shape)});
}

NodeId collect_terms(Facts& facts, NodeId id) {
  const int size = facts.sum_size(id);
  if (size < 2 || size > kLargestCollectedSum) return kNoNode;
  const Linear form = linear_form(facts.graph(), id);
  return size_of(form) < size ? build(facts.graph(), form) : kNoNode;
}

NodeId release_hold(Facts& facts, NodeId id) {
  Graph& graph = facts.graph();
  const Node& node = graph[id];
  const auto is_hold = [&](NodeId operand) { return graph[operand].op == Op::Hold; };
  if (!is_elementwise(node.op) && node.op != Op::Index) return kNoNode;
  if (std::ranges::none_of(node.operands, is_hold) || facts.bounds().may_fail(id)) return kNoNode;
  std::vector<NodeId> operands;
  for (NodeId operand : node.operands) {
    operands.push_back(is_hold(operand) ? graph[operand].operands[0] : operand);
  }
  return graph.make(node.op, node.dtype, node.shape, operands);
}

NodeId reuse_stored_value(Facts& facts, NodeId id) {
  return facts.graph()[id].op == Op::Read ? facts.stored_value(id) : kNoNode;
}

}  // namespace uir::native
