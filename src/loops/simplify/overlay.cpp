#include "loops/simplify/overlay.h"

#include <algorithm>

#include <fmt/core.h>

#include "loops/simplify/describe.h"
#include "loops/simplify/rewriter.h"

namespace uir {
namespace {

// A variable fits nearly anything, so it says less about what was meant.
int own_weight(const Term& term) { return term.kind == Term::Kind::Variable ? 1 : 2; }

int commutative_ops(const Term& term) {
  int count = term.kind == Term::Kind::Operation && is_commutative(term.op) ? 1 : 0;
  for (const Term& operand : term.operands) count += commutative_ops(operand);
  return count;
}

void collect_variables(const Formula& formula, std::vector<size_t>& variables) {
  const bool is_variable = formula.kind == Formula::Kind::Variable;
  if (is_variable && std::ranges::count(variables, formula.variable) == 0) {
    variables.push_back(formula.variable);
  }
  for (const Formula& operand : formula.operands) collect_variables(operand, variables);
}

}  // namespace

Overlay::Overlay(const Rule& rule, const Term& term, Facts& facts, NodeId id, uint32_t swaps)
    : rule_(&rule), facts_(&facts), swaps_(swaps), bindings_(rule.variables.size(), kNoNode) {
  lay(term, id);
  if (misfit_ != nullptr || &term != &rule.pattern) return;
  closeness_ = kWholePattern;
  const std::vector<std::optional<Known>> known = known_values(facts, bindings_);
  for (const Condition& condition : rule.guard) {
    if (surely_holds(condition, known)) {
      ++closeness_;
    } else if (failed_ == nullptr) {
      failed_ = &condition;
    }
  }
}

Overlay Overlay::best(const Rule& rule, const Term& term, Facts& facts, NodeId id) {
  Overlay best(rule, term, facts, id, 0);
  for (uint32_t swaps = 1; swaps < 1U << commutative_ops(term); ++swaps) {
    Overlay overlay(rule, term, facts, id, swaps);
    if (overlay.closeness() > best.closeness()) best = std::move(overlay);
  }
  return best;
}

int Overlay::weight_of(const Term& term) {
  int weight = own_weight(term);
  for (const Term& operand : term.operands) weight += weight_of(operand);
  return weight;
}

void Overlay::lay(const Term& term, NodeId id) {
  const Graph& graph = facts_->graph();
  bool fits = head_matches(term, *rule_, graph, id);
  if (fits && term.kind == Term::Kind::Variable) {
    NodeId& bound = bindings_[term.variable];
    if (bound == kNoNode) bound = id;
    fits = same_value(graph, bound, id);
  }
  if (!fits) {
    if (misfit_ == nullptr) std::tie(misfit_, misfit_node_) = std::pair(&term, id);
    return;
  }
  closeness_ += own_weight(term);
  size_t swap = 0;
  if (term.kind == Term::Kind::Operation && is_commutative(term.op)) {
    swap = swaps_ % 2;
    swaps_ /= 2;
  }
  for (size_t i = 0; i < term.operands.size(); ++i) {
    if (has_shape()) path_.push_back({&term.operands[i], id});
    lay(term.operands[i], graph[id].operands[i ^ swap]);
    if (has_shape()) path_.pop_back();
  }
}

std::string Overlay::shown(NodeId id) const {
  const Program& program = facts_->program();
  const std::string name = name_text(program, id);
  const std::string expression = expression_text(program, id, 1);
  return name == expression || name.front() != '%' ? name : name + " = " + expression;
}

std::string Overlay::pattern_fault() const {
  const Graph& graph = facts_->graph();
  if (head_matches(*misfit_, *rule_, graph, misfit_node_)) {
    return fmt::format("the repeated variable {} is {} in one place and {} in another",
                       rule_->variables[misfit_->variable].name,
                       name_text(facts_->program(), bindings_[misfit_->variable]),
                       name_text(facts_->program(), misfit_node_));
  }
  return fmt::format("the subpattern {} does not match the {} {}",
                     to_text(*misfit_, rule_->variables), spelling(graph[misfit_node_].dtype),
                     shown(misfit_node_));
}

std::string Overlay::guard_fault() const {
  std::string text = fmt::format("the guard {} is not known to hold", failed_->text);
  std::vector<size_t> variables;
  for (const Formula& side : failed_->operands) collect_variables(side, variables);
  for (size_t variable : variables) {
    text += fmt::format("\n    {} is {}", rule_->variables[variable].name,
                        value_text(bindings_[variable]));
  }
  return text;
}

std::string Overlay::value_text(NodeId id) const {
  std::string text = name_text(facts_->program(), id);
  if (constant_of(facts_->graph(), id)) return text;
  const std::optional<Known> known = facts_->known(id);
  if (!known) return text + ", an f32 of which nothing is known";
  text += fmt::format(", in [{}, {}]", known->bounds.lo, known->bounds.hi);
  return known->factor > 1 ? fmt::format("{} and a multiple of {}", text, known->factor) : text;
}

}  // namespace uir
