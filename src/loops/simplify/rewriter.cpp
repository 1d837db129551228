#include "loops/simplify/rewriter.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/error.h"
#include "loops/simplify/describe.h"

namespace uir {
namespace {

// How many nodes may be visited for the sake of one statement. It bounds the recursion too.
constexpr int kBudget = 1000;
constexpr size_t kStepsShownOfALoop = 4;

int depth_of(const Term& term) {
  int depth = 0;
  for (const Term& operand : term.operands) depth = std::max(depth, 1 + depth_of(operand));
  return depth;
}

bool guard_holds(Facts& facts, const Rule& rule, const Bindings& bindings) {
  if (rule.guard.empty()) return true;
  const std::vector<std::optional<Known>> known = known_values(facts, bindings);
  return std::ranges::all_of(rule.guard,
                             [&](const Condition& c) { return surely_holds(c, known); });
}

}  // namespace

std::vector<std::optional<Known>> known_values(Facts& facts, const Bindings& bindings) {
  std::vector<std::optional<Known>> known;
  known.reserve(bindings.size());
  for (NodeId id : bindings) known.push_back(facts.known(id));
  return known;
}

Rewriter::Rewriter(Facts& facts, Automaton& automaton, const Observers& observers,
                   bool favour_speed)
    : facts_(facts),
      graph_(facts.graph()),
      states_(automaton, graph_),
      oracle_(graph_, facts.dialect()),
      observers_(observers),
      favour_speed_(favour_speed) {}

NodeId Rewriter::simplify(NodeId id, bool keep_interval) {
  origin_ = graph_[id].origin;
  keep_interval_ = keep_interval;
  budget_ = kBudget;
  steps_.clear();
  graph_.set_origin(origin_.role == nullptr ? origin_.derived() : origin_);
  const NodeId result = normalize(id);
  if (origin_.role == nullptr) graph_.claim(result, origin_);
  return result;
}

NodeId& Rewriter::result_of(NodeId id) {
  if (results_.size() <= id) results_.resize(graph_.size(), kNoNode);
  return results_[id];
}

NodeId Rewriter::normalize(NodeId id) {
  const NodeId start = id;
  while (result_of(id) != id) {
    const NodeId earlier = result_of(id);
    NodeId next = kNoNode;
    if (earlier != kNoNode && replace(id, earlier, false) == Refusal::None) {
      next = earlier;
    } else if (--budget_ < 0) {
      check_for_loop();
      progress.has_held_back = true;
    } else if (next = with_normal_operands(id); next == id) {
      // Rules are written and proved for the dtypes that have literals.
      next = graph_[id].dtype == DType::I8 ? kNoNode : rewrite_once(id);
    }
    if (next == kNoNode) leave(id);
    if (next != kNoNode) id = next;
  }
  return result_of(start) = id;
}

NodeId Rewriter::with_normal_operands(NodeId id) {
  const Node& node = graph_[id];
  const auto is_final = [&](NodeId operand) { return result_of(operand) == operand; };
  if (std::ranges::all_of(node.operands, is_final)) return id;
  LiveOps& live = facts_.live();
  std::vector<NodeId> operands(node.operands.begin(), node.operands.end());
  for (NodeId operand : operands) live.hold(operand);
  live.release(id);
  for (NodeId& operand : operands) operand = normalize(operand);
  const NodeId rebuilt = graph_.rebuild(node, operands);
  live.hold(rebuilt);
  for (NodeId operand : operands) live.release(operand);
  return rebuilt;
}

NodeId Rewriter::rewrite_once(NodeId id) {
  if (graph_[id].op == Op::Const) return kNoNode;
  if (observers_.has_seen_enough && observers_.has_seen_enough()) return kNoNode;
  Attempt attempt{facts_, states_, id, nullptr, {}};
  const auto offer = [&](const Rule& rule, NodeId after, const Bindings& bindings) {
    if (after == kNoNode || after == id) return false;
    const bool may_add_ops = !rule.is_built_in || (rule.saves_work && favour_speed_);
    if (const Refusal refusal = replace(id, after, may_add_ops); refusal != Refusal::None) {
      attempt.refusals.emplace_back(&rule, refusal);
      return false;
    }
    record({&rule, id, after}, bindings);
    attempt.applied = &rule;
    attempt.result = after;
    return true;
  };
  const auto applies = [&](const Rule* rule) {
    if (rule->native != nullptr) return offer(*rule, rule->native(facts_, id), {});
    return find_match(*rule, graph_, id, [&](const Bindings& bindings) {
      return guard_holds(facts_, *rule, bindings) &&
             offer(*rule, instantiate(rule->replacement, bindings, graph_[id].shape), bindings);
    });
  };
  std::ranges::find_if(states_.candidates(id), applies);
  if (observers_.on_attempt) observers_.on_attempt(attempt);
  return attempt.result;
}

NodeId Rewriter::instantiate(const Term& term, const Bindings& bindings, Dims shape) {
  if (term.kind == Term::Kind::Variable) return bindings[term.variable];
  if (term.kind == Term::Kind::Literal) return facts_.filled(term.literal, shape);
  std::vector<NodeId> operands;
  for (const Term& operand : term.operands)
    operands.push_back(instantiate(operand, bindings, shape));
  const NodeId id = apply(graph_, facts_.dialect(), term, operands);
  const std::optional<Scalar> value = facts_.folded(id);
  return value ? facts_.filled(*value, shape) : id;
}

// Moves the hold from one node to the other, or refuses to.
Refusal Rewriter::replace(NodeId before, NodeId after, bool may_add_ops) {
  if (keep_interval_ && !oracle_.of(after).within(oracle_.of(before))) {
    progress.has_held_back = true;
    return Refusal::WiderInterval;
  }
  LiveOps& live = facts_.live();
  const int64_t ops = live.count();
  live.hold(after);
  live.release(before);
  if (may_add_ops || live.count() <= ops) return Refusal::None;
  live.hold(before);
  live.release(after);
  progress.has_held_back = true;
  return Refusal::MoreOps;
}

void Rewriter::record(const Step& step, const Bindings& bindings) {
  progress.has_rewritten = true;
  steps_.push_back(step);
  if (!observers_.on_rewrite) return;
  const Rule& rule = *step.rule;
  const bool is_native = rule.native != nullptr;
  const int before_depth = is_native ? 2 : depth_of(rule.pattern);
  const int after_depth =
      is_native ? (step.after < step.before ? 0 : 2) : depth_of(rule.replacement);
  const Program& program = facts_.program();
  observers_.on_rewrite({rule.name, origin_,
                         expression_text(program, step.before, before_depth, bindings),
                         expression_text(program, step.after, after_depth, bindings)});
}

// The built-in rules always end, so only a user's can be at fault.
void Rewriter::check_for_loop() const {
  const std::span<const Step> recent = std::span(steps_).subspan(steps_.size() / 2);
  if (std::ranges::all_of(recent, [](const Step& step) { return step.rule->is_built_in; })) return;
  std::vector<const Rule*> rules;
  for (const Step& step : recent) {
    if (std::ranges::count(rules, step.rule) == 0) rules.push_back(step.rule);
  }
  std::ranges::sort(rules);
  std::string message = "rewriting this does not end, because of";
  for (const Rule* rule : rules) {
    message += fmt::format("{} {} ({})", rule == rules.front() ? "" : ",", rule->name, rule->place);
  }
  message += "\nit began:";
  for (const Step& step : std::span(steps_).first(std::min(kStepsShownOfALoop, steps_.size()))) {
    message += fmt::format("\n  {}: {} => {}", step.rule->name,
                           expression_text(facts_.program(), step.before, 1),
                           expression_text(facts_.program(), step.after, 1));
  }
  throw InvalidInput(origin_, "", message);
}

}  // namespace uir
