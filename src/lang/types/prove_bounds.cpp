#include "lang/types/prove_bounds.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "lang/types/clamp.h"

namespace uir {
namespace {

constexpr size_t kLongestTrace = 8;
// Spelling one reads every name, so only the errors that are shown by default get one.
constexpr size_t kMostClamps = 20;

// So wide that it is more likely the remains of "any i32" than a real range of offsets.
bool is_lost(Interval interval) { return interval.hi - interval.lo >= int64_t{1} << 30; }

// The operands whose intervals go into the node's own.
NodeIds sources_of(const Checking& checking, const Node& node) {
  switch (node.op) {
    case Op::Add:
    case Op::Mul:
    case Op::Max:
    case Op::Div:
    case Op::Mod:
    case Op::FloorDiv:
    case Op::FloorMod:
    case Op::MaskedShl:
    case Op::Range: return node.operands;
    case Op::Where: return node.operands.subspan(1);
    case Op::Index: {
      const Node& indexed = checking.graph[node.operands[0]];
      if (indexed.op == Op::Stack) return indexed.operands;
      return checking.is_classic() ? NodeIds() : node.operands.first(1);
    }
    case Op::Stack: return checking.is_classic() ? NodeIds() : node.operands;
    case Op::Call:
    case Op::Cast: return checking.is_classic() ? NodeIds() : node.operands.first(1);
    default: return {};  // intervals do not pass through it
  }
}

// Why a node may be any i32 although none of its sources may.
std::string why_lost(const Checking& checking, const Node& node) {
  switch (node.op) {
    case Op::Add:
    case Op::Mul:
    case Op::MaskedShl: return "it may overflow";
    case Op::Div: return "the divisor may be 0";
    case Op::Mod: return "the divisor is not a positive constant";
    case Op::FloorDiv:
    case Op::FloorMod: return "the divisor is not fixed";
    case Op::Load: return "nothing is known of what memory holds";
    case Op::Param:
      return checking.is_classic() ? "nothing is known of a param" : "it has no limits";
    default:  // as in sources_of
      return fmt::format("intervals do not pass through {}", spelling(node.op));
  }
}

// Those that show where the interval was lost, or else all that are not constants.
std::vector<NodeId> sources_to_show(Checking& checking, NodeId id) {
  std::vector<NodeId> shown;
  for (const NodeId source : sources_of(checking, checking.graph[id])) {
    if (is_lost(checking.intervals.of(source))) return {source};
    if (checking.graph[source].op != Op::Const) shown.push_back(source);
  }
  return shown;
}

Note note_on(Checking& checking, NodeId id) {
  const Node& node = checking.graph[id];
  const auto is_any = [&](NodeId other) { return checking.intervals.of(other) == Interval::all(); };
  std::string text = interval_text(checking.intervals.of(id));
  if (is_any(id) && std::ranges::none_of(sources_of(checking, node), is_any)) {
    text += ": " + why_lost(checking, node);
  }
  return checking.note(id, text);
}

std::string possible_values(Interval found) {
  if (found.is_fixed()) return fmt::format("is {}", found.lo);
  return (found == Interval::all() ? "may be " : "may be anywhere in ") + interval_text(found);
}

std::vector<NodeId> nodes_behind(Checking& checking, NodeId id) {
  std::vector<NodeId> trace;
  absl::flat_hash_set<NodeId> seen;
  for (std::vector<NodeId> pending{id}; !pending.empty();) {
    const NodeId next = pending.back();
    pending.pop_back();
    if (checking.graph[next].op == Op::Const || !seen.insert(next).second) continue;
    // Sugar is several nodes, but one line.
    if (trace.empty() || checking.statement_of(trace.back()) != checking.statement_of(next)) {
      trace.push_back(next);
    }
    if (checking.explanation_steps_left == 0) break;
    --checking.explanation_steps_left;
    const std::vector<NodeId> sources = sources_to_show(checking, next);
    pending.insert(pending.end(), sources.rbegin(), sources.rend());
  }
  return trace;
}

bool has_guarded_arm(const Graph& graph, NodeId id) {
  const auto varies = [&](NodeId arm) { return graph[arm].op != Op::Const; };
  return graph[id].op == Op::Where && std::ranges::any_of(graph[id].operands.subspan(1), varies);
}

// Whether what this statement reads goes to an arm of a `where` that tests its position. That is
// further down, and has no node yet, so this reads the source.
bool is_masked_later(const Site& site, NodeIds trace) {
  Checking& checking = site.checking;
  absl::flat_hash_set<StatementId> of_position;
  absl::flat_hash_set<StatementId> of_element{site.id};
  for (const NodeId id : trace) of_position.insert(checking.statement_of(id));
  const auto in = [](const absl::flat_hash_set<StatementId>& set) {
    return [&set](const Atom& x) { return x.kind == Atom::Kind::Name && set.contains(x.value); };
  };
  const Source& source = checking.source;
  for (StatementId id = *std::ranges::min_element(of_position); id < source.statements.size();
       ++id) {
    const SourceStatement& statement = source.statements[id];
    const Atoms atoms = source.operands(statement);
    if (checking.explanation_steps_left <= atoms.size()) break;
    checking.explanation_steps_left -= atoms.size() + 1;
    if (id == site.id || is_effect(statement.op)) continue;
    if (std::ranges::any_of(atoms, in(of_element))) {
      if (statement.op == Op::Where && in(of_position)(atoms[0])) return true;
      of_element.insert(id);
    } else if (statement.op != Op::Load && std::ranges::any_of(atoms, in(of_position))) {
      of_position.insert(id);
    }
  }
  return false;
}

// Where no reason fits, the position is most likely just wrong, and a clamp would hide that.
std::string_view reason_to_clamp(const Site& site, NodeIds trace, Interval found) {
  const auto is_guard = [&](NodeId id) { return has_guarded_arm(site.graph(), id); };
  if (std::ranges::any_of(trace, is_guard))
    return "a `where` does not narrow an interval, so clamp";
  if (is_masked_later(site, trace)) return "a `where` computes both arms, so clamp";
  return is_lost(found) ? "bound" : "";
}

std::string advice_on_bounds(const Site& site, size_t operand, NodeIds trace, Interval needed) {
  Checking& checking = site.checking;
  const Interval found = checking.intervals.of(site.operands[operand]);
  const bool may_fit = found.lo <= needed.hi && needed.lo <= found.hi;
  if (!may_fit || trace.empty() || site[operand].dtype != DType::I32 ||
      !site[operand].is_scalar() || checking.errors.size() >= kMostClamps)
    return "";
  const std::string_view reason = reason_to_clamp(site, trace, found);
  if (reason.empty()) return "";
  std::string stem(checking.source.name_of(site.id));
  if (site.operands.size() > 2) stem += std::to_string(operand - 1);
  const std::string clamp =
      advice_to_clamp(checking.source, {site.name(operand), stem, found, needed});
  return clamp.empty() ? "" : fmt::format("{} it: {}", reason, clamp);
}

std::vector<Note> notes_on(Checking& checking, NodeIds trace) {
  std::vector<Note> notes;
  const size_t skipped = trace.size() > kLongestTrace + 1 ? trace.size() - kLongestTrace : 0;
  for (size_t i = 0; i < trace.size(); ++i) {
    if (skipped != 0 && i == kLongestTrace / 2) {
      notes.push_back({kNoStatement, fmt::format("... {} more steps ...", skipped)});
      i += skipped;
    }
    notes.push_back(note_on(checking, trace[i]));
  }
  return notes;
}

}  // namespace

void report_unproved(const Site& site, size_t operand, Interval needed, std::string_view goal) {
  Checking& checking = site.checking;
  const NodeId id = site.operands[operand];
  const Interval found = checking.intervals.of(id);
  const std::string fact =
      site.atoms[operand].kind == Atom::Kind::Literal
          ? fmt::format("{} is not in {}", site.name(operand), interval_text(needed))
          : fmt::format("{} must be in {}, but {}", site.name(operand), interval_text(needed),
                        possible_values(found));
  const std::vector<NodeId> trace = nodes_behind(checking, id);
  Diagnostic error = site.error(site.atoms[operand].span, rule::kBounds,
                                fmt::format("cannot prove that {}: {}", goal, fact),
                                advice_on_bounds(site, operand, trace, needed));
  error.notes = notes_on(checking, trace);
  checking.errors.push_back(std::move(error));
}

}  // namespace uir
