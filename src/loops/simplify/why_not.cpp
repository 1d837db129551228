// Operands are simplified first, so a subpattern that fits the source may be gone by the time that
// the rule is tried. Each rewrite that spoils one is remembered by its statement, to be blamed
// then.
#include "loops/simplify/why_not.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/pipe.h"
#include "lang/text/print.h"
#include "lang/text/source.h"
#include "loops/simplify/describe.h"

namespace uir {
namespace {

constexpr size_t kNodesShown = 3;
constexpr size_t kMostOperands = 3;  // of an op in a pattern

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

std::string match_set_lines(const Attempt& attempt) {
  const Node& node = attempt.facts.graph()[attempt.id];
  std::string text = match_set_line(attempt, attempt.id);
  if (!is_elementwise(node.op)) return text;
  for (NodeId operand : node.operands) text += match_set_line(attempt, operand);
  return text;
}

// The statement of a node, which may be sugar for several, and the statements that it uses.
std::vector<StatementId> statements_around(const Program& program, NodeId id) {
  const StatementId own = program.graph[id].origin.statement;
  if (program.source == nullptr || own == kNoStatement) return {};
  std::vector<StatementId> found{own};
  const Atoms atoms = program.source->operands(program.source->statements[own]);
  for (const Atom& atom : atoms.first(std::min(atoms.size(), kMostOperands))) {
    if (atom.kind == Atom::Kind::Name) found.push_back(atom.value);
  }
  return found;
}

}  // namespace

void WhyNot::note_spoiled_parts(const Term& term, const Attempt& attempt) {
  const Program& program = attempt.facts.program();
  for (const Term& part : term.operands) {
    if (part.kind != Term::Kind::Operation) continue;
    note_spoiled_parts(part, attempt);
    if (!head_matches(part, rule_, program.graph, attempt.id)) continue;
    const auto fits = [&](NodeId id) {
      return Overlay::best(rule_, part, attempt.facts, id).has_shape();
    };
    const bool had_shape = fits(attempt.id);
    if (had_shape ? fits(attempt.result) : head_matches(part, rule_, program.graph, attempt.result))
      continue;
    const Origin origin = program.graph.origin();
    const std::string text =
        fmt::format("  the {}rule {} rewrote an operand first, at {}: {} => {}\n",
                    attempt.applied->is_built_in ? "built-in " : "", attempt.applied->name,
                    place_text(program, origin), expression_text(program, attempt.id, 1),
                    expression_text(program, attempt.result, attempt.result < attempt.id ? 0 : 1));
    spoilers_.try_emplace({&part, origin.statement}, Spoiler{&part, text, had_shape});
  }
}

const WhyNot::Spoiler* WhyNot::spoiler_of(const Overlay& overlay, const Program& program) const {
  for (const auto& [term, user] : overlay.path_to_misfit()) {
    for (const StatementId statement : statements_around(program, user)) {
      const auto found = spoilers_.find({term, statement});
      if (found == spoilers_.end()) continue;
      const bool is_misfit = term == overlay.path_to_misfit().back().term;
      if (found->second.had_shape || is_misfit) return &found->second;
    }
  }
  return nullptr;
}

void WhyNot::observe(const Attempt& attempt) {
  const Graph& graph = attempt.facts.graph();
  const StatementId statement = graph.origin().statement;
  if (attempt.applied != nullptr && attempt.applied->name == rule_.name) {
    ++times_applied_;
    applied_at_.insert(statement);
    std::erase_if(closest_, [&](const NearMiss& miss) { return miss.statement == statement; });
  }
  if (attempt.applied != nullptr) note_spoiled_parts(rule_.pattern, attempt);
  if (applied_at_.contains(statement)) return;
  std::optional<Overlay> overlay;
  if (rule_.native == nullptr && head_matches(rule_.pattern, rule_, graph, attempt.id)) {
    overlay = Overlay::best(rule_, rule_.pattern, attempt.facts, attempt.id);
  } else if (refusal_of(rule_, attempt) == Refusal::None) {
    return;
  }
  consider(attempt, overlay);
}

void WhyNot::consider(const Attempt& attempt, const std::optional<Overlay>& overlay) {
  const Program& program = attempt.facts.program();
  const StatementId statement = program.graph.origin().statement;
  const Spoiler* spoiler = overlay ? spoiler_of(*overlay, program) : nullptr;
  int closeness = overlay ? overlay->closeness() : Overlay::kWholePattern;
  if (spoiler != nullptr && spoiler->had_shape) closeness += Overlay::weight_of(*spoiler->term);
  auto rival = std::ranges::find(closest_, statement, &NearMiss::statement);
  if (rival == closest_.end() && closest_.size() == kNodesShown) --rival;
  if (rival != closest_.end()) {
    if (rival->closeness >= closeness) return;
    closest_.erase(rival);
  }
  const std::string reason =
      overlay && !overlay->is_match() ? overlay->fault() : why_match_was_not_used(rule_, attempt);
  const std::string text =
      fmt::format("{} = {}\n{}  {}\n{}", place_text(program, program.graph.origin()),
                  expression_text(program, attempt.id, 2), spoiler != nullptr ? spoiler->text : "",
                  reason, spoiler != nullptr ? "" : match_set_lines(attempt));
  closest_.insert(
      std::ranges::upper_bound(closest_, closeness, std::greater(), &NearMiss::closeness),
      {closeness, statement, text});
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
  // A node with half of the pattern or less shares little but its op, so only the best is shown.
  for (const NearMiss& miss : closest_) {
    if (&miss == &closest_.front() || 2 * miss.closeness > Overlay::weight_of(rule_.pattern)) {
      text += miss.text;
    }
  }
  return text;
}

}  // namespace uir
