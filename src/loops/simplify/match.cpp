#include "loops/simplify/match.h"

#include <array>

#include "loops/simplify/facts.h"

namespace uir {
namespace {

// What is left to match: a list that lives on the call stack, so that backtracking is a return.
struct Goal {
  const Term& term;
  NodeId id;
  const Goal* rest;
};

struct Search {
  bool solve(const Goal* goal) {
    if (goal == nullptr) return accept(bindings);
    if (!head_matches(goal->term, rule, graph, goal->id)) return false;
    switch (goal->term.kind) {
      case Term::Kind::Literal: return solve(goal->rest);
      case Term::Kind::Variable: return bind(*goal);
      case Term::Kind::Operation: break;
    }
    return descend(*goal);
  }

  bool bind(const Goal& goal) {
    NodeId& bound = bindings[goal.term.variable];
    if (bound != kNoNode) return same_value(graph, bound, goal.id) && solve(goal.rest);
    bound = goal.id;
    if (solve(goal.rest)) return true;
    bound = kNoNode;
    return false;
  }

  bool descend(const Goal& goal) {
    const NodeIds operands = graph[goal.id].operands;
    if (solve_all(goal.term.operands, operands, goal.rest)) return true;
    if (!is_commutative(goal.term.op) || operands[0] == operands[1]) return false;
    return solve_all(goal.term.operands, std::array{operands[1], operands[0]}, goal.rest);
  }

  bool solve_all(std::span<const Term> terms, NodeIds ids, const Goal* rest) {
    if (terms.empty()) return solve(rest);
    const Goal last{terms.back(), ids.back(), rest};
    return solve_all(terms.first(terms.size() - 1), ids.first(ids.size() - 1), &last);
  }

  const Rule& rule;
  const Graph& graph;
  const std::function<bool(const Bindings&)>& accept;
  Bindings bindings;
};

}  // namespace

bool head_matches(const Term& term, const Rule& rule, const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (term.kind == Term::Kind::Literal) return constant_of(graph, id) == term.literal;
  if (term.kind == Term::Kind::Operation) {
    return rule_op(node.op) == term.op && (term.target == DType::Void || term.target == node.dtype);
  }
  const Variable& variable = rule.variables[term.variable];
  return (variable.dtypes & only(node.dtype)) != 0 &&
         (!variable.is_constant || constant_of(graph, id));
}

bool same_value(const Graph& graph, NodeId a, NodeId b) {
  if (a == b) return true;
  const std::optional<Scalar> value = constant_of(graph, a);
  return value && value == constant_of(graph, b);
}

bool find_match(const Rule& rule, const Graph& graph, NodeId id,
                const std::function<bool(const Bindings&)>& accept) {
  Search search{rule, graph, accept, Bindings(rule.variables.size(), kNoNode)};
  const Goal whole{rule.pattern, id, nullptr};
  return search.solve(&whole);
}

}  // namespace uir
