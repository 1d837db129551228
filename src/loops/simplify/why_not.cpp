// The matcher stops at the first thing that fails, and remembers nothing. So this matches again:
// once for each order of the commutative operands, and on to the end. The order under which most of
// the pattern fits is the one that the rule's author meant, and its first fault is the answer.
#include "loops/simplify/why_not.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/pipe.h"
#include "lang/text/print.h"
#include "loops/simplify/describe.h"

namespace uir {
namespace {

constexpr size_t kNodesShown = 3;
// A whole pattern counts for more than any part of one.
constexpr int kWholePattern = 100;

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

// The pattern laid over a node. Bit i of `swaps` swaps the operands of the ith commutative op.
class Overlay {
 public:
  Overlay(const Rule& rule, Facts& facts, NodeId id, uint32_t swaps)
      : rule_(&rule), facts_(&facts), swaps_(swaps), bindings_(rule.variables.size(), kNoNode) {
    lay(rule.pattern, id);
    if (misfit_ != nullptr) return;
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

  int closeness() const { return closeness_; }
  bool is_match() const { return misfit_ == nullptr && failed_ == nullptr; }
  std::string fault() const { return misfit_ != nullptr ? pattern_fault() : guard_fault(); }

 private:
  void lay(const Term& term, NodeId id) {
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
    // A variable fits nearly anything, so it says less about what was meant.
    closeness_ += term.kind == Term::Kind::Variable ? 1 : 2;
    size_t swap = 0;
    if (term.kind == Term::Kind::Operation && is_commutative(term.op)) {
      swap = swaps_ % 2;
      swaps_ /= 2;
    }
    for (size_t i = 0; i < term.operands.size(); ++i) {
      lay(term.operands[i], graph[id].operands[i ^ swap]);
    }
  }

  std::string shown(NodeId id) const {
    const Program& program = facts_->program();
    const std::string name = name_text(program, id);
    const std::string expression = expression_text(program, id, 1);
    return name == expression || name.front() != '%' ? name : name + " = " + expression;
  }

  std::string pattern_fault() const {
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

  std::string guard_fault() const {
    std::string text = fmt::format("the guard {} is not known to hold", failed_->text);
    std::vector<size_t> variables;
    for (const Formula& side : failed_->operands) collect_variables(side, variables);
    for (size_t variable : variables) {
      text += fmt::format("\n    {} is {}", rule_->variables[variable].name,
                          value_text(bindings_[variable]));
    }
    return text;
  }

  std::string value_text(NodeId id) const {
    std::string text = name_text(facts_->program(), id);
    if (constant_of(facts_->graph(), id)) return text;
    const std::optional<Known> known = facts_->known(id);
    if (!known) return text + ", an f32 of which nothing is known";
    text += fmt::format(", in [{}, {}]", known->bounds.lo, known->bounds.hi);
    return known->factor > 1 ? fmt::format("{} and a multiple of {}", text, known->factor) : text;
  }

  const Rule* rule_;
  Facts* facts_;
  uint32_t swaps_;
  Bindings bindings_;
  int closeness_ = 0;
  const Term* misfit_ = nullptr;
  NodeId misfit_node_ = kNoNode;
  const Condition* failed_ = nullptr;
};

Overlay best_overlay(const Rule& rule, Facts& facts, NodeId id) {
  Overlay best(rule, facts, id, 0);
  for (uint32_t swaps = 1; swaps < 1U << commutative_ops(rule.pattern); ++swaps) {
    Overlay overlay(rule, facts, id, swaps);
    if (overlay.closeness() > best.closeness()) best = std::move(overlay);
  }
  return best;
}

Refusal refusal_of(const Rule& rule, const Attempt& attempt) {
  for (const auto& [refused, refusal] : attempt.refusals) {
    if (refused->name == rule.name) return refusal;
  }
  return Refusal::None;
}

std::string why_match_was_not_used(const Rule& rule, const Attempt& attempt) {
  switch (refusal_of(rule, attempt)) {
    case Refusal::MoreOps:
      return "it matches, but would add ops, since what it matches has other users";
    case Refusal::WiderInterval:
      return "it matches, but an offset or index would lose the interval that proves it in range";
    case Refusal::None: break;
  }
  if (attempt.applied == nullptr) return "it matches, but gives the same node back";
  return fmt::format("it matches, but {} comes first and applies", attempt.applied->name);
}

// Nearly every node is in the sets of `_` and `_:dtype`, so those are left out.
std::string match_set_line(const Attempt& attempt, NodeId id) {
  std::string items;
  for (const std::string& item : attempt.states.match_set(id)) {
    if (item.front() != '_') items.append(items.empty() ? "" : ", ").append(item);
  }
  return fmt::format("  match set of {}: {{{}}}\n", name_text(attempt.facts.program(), id), items);
}

std::string near_miss_text(const Attempt& attempt, const std::string& reason) {
  const Program& program = attempt.facts.program();
  std::string text = fmt::format("{} = {}\n  {}\n", place_text(program, program.graph.origin()),
                                 expression_text(program, attempt.id, 2), reason);
  text += match_set_line(attempt, attempt.id);
  if (!is_elementwise(program.graph[attempt.id].op)) return text;
  for (NodeId operand : program.graph[attempt.id].operands)
    text += match_set_line(attempt, operand);
  return text;
}

}  // namespace

void WhyNot::observe(const Attempt& attempt) {
  const Graph& graph = attempt.facts.graph();
  const StatementId statement = graph.origin().statement;
  if (attempt.applied != nullptr && attempt.applied->name == rule_.name) {
    ++times_applied_;
    applied_at_.insert(statement);
    std::erase_if(closest_, [&](const NearMiss& miss) { return miss.statement == statement; });
  }
  if (applied_at_.contains(statement)) return;
  std::optional<Overlay> overlay;
  if (rule_.native == nullptr && head_matches(rule_.pattern, rule_, graph, attempt.id)) {
    overlay = best_overlay(rule_, attempt.facts, attempt.id);
  } else if (refusal_of(rule_, attempt) == Refusal::None) {
    return;
  }
  const int closeness = overlay ? overlay->closeness() : kWholePattern;
  auto rival = std::ranges::find(closest_, statement, &NearMiss::statement);
  if (rival == closest_.end() && closest_.size() == kNodesShown) --rival;
  if (rival != closest_.end()) {
    if (rival->closeness >= closeness) return;
    closest_.erase(rival);
  }
  const std::string reason =
      overlay && !overlay->is_match() ? overlay->fault() : why_match_was_not_used(rule_, attempt);
  closest_.insert(
      std::ranges::upper_bound(closest_, closeness, std::greater(), &NearMiss::closeness),
      {closeness, statement, near_miss_text(attempt, reason)});
}

std::string WhyNot::report(Dialect dialect) const {
  std::string text = fmt::format("{}: {}\n", rule_.name, rule_.text);
  if (!rule_.holds_in(dialect)) {
    return text + fmt::format("It is not for the {} dialect.\n", spelling(dialect));
  }
  text += fmt::format("It applied {} time{}.", times_applied_, times_applied_ == 1 ? "" : "s");
  if (!closest_.empty()) {
    text += " Where it did not, these came closest:";
  } else if (times_applied_ == 0 && rule_.native == nullptr) {
    text += fmt::format(" The outputs use no {} that it could match.", spelling(rule_.pattern.op));
  }
  text += "\n";
  for (const NearMiss& miss : closest_) text += miss.text;
  return text;
}

}  // namespace uir
