#include "lang/check/bindings.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "lang/text/words.h"
#include "lang/types/typing.h"

namespace uir {

using Kind = Atom::Kind;

Bindings::Bindings(Checking& checking)
    : checking_(checking),
      source_(checking.source),
      nodes_(source_.statements.size(), kNoNode),
      meaning_(nodes_.size()),
      is_absorbed_(nodes_.size()),
      has_failed_(nodes_.size()) {
  std::iota(meaning_.begin(), meaning_.end(), 0);
  if (!checking.is_classic()) find_aliases_and_absorbed_lists();
}

void Bindings::find_aliases_and_absorbed_lists() {
  for (StatementId id = 0; id < nodes_.size(); ++id) {
    const SourceStatement& statement = source_.statements[id];
    if (statement.is_broken) continue;
    const Atoms atoms = source_.operands(statement);
    if (statement.op == Op::Const && atoms[0].kind == Kind::Name) {
      meaning_[id] = meaning_[atoms[0].value];
    }
    for (const Atom& list : atoms.last(count_lists(statement))) {
      if (list.kind == Kind::Name) is_absorbed_[meaning_[list.value]] = true;
    }
  }
}

bool Bindings::can_check(StatementId id) const {
  const SourceStatement& statement = source_.statements[id];
  return !statement.is_broken && !uses_failure(source_.operands(statement));
}

bool Bindings::uses_failure(Atoms atoms) const {
  return std::ranges::any_of(atoms, [this](const Atom& atom) {
    if (atom.kind == Kind::List) return uses_failure(source_.elements(atom));
    return atom.kind == Kind::Name && has_failed_[atom.value];
  });
}

bool Bindings::is_list(const Atom& atom) const {
  if (atom.kind != Kind::Name) return atom.kind == Kind::List;
  return source_.statements[meaning_[atom.value]].op == Op::Stack;
}

Atoms Bindings::elements_of(const Atom& list) const {
  if (list.kind == Kind::List) return source_.elements(list);
  return source_.operands(source_.statements[meaning_[list.value]]);
}

// How many of its last operands a 10-411 statement absorbs.
size_t Bindings::count_lists(const SourceStatement& statement) const {
  if (checking_.is_classic() || list_key(statement.op) == Key::None) return 0;
  const Atoms atoms = source_.operands(statement);
  const size_t most = statement.op == Op::Param ? atoms.size() : atoms.size() > 1 ? 1 : 0;
  size_t count = 0;
  while (count < most && is_list(atoms[atoms.size() - 1 - count])) ++count;
  return count;
}

std::optional<Scalar> Bindings::literal_of(const Atom& atom) const {
  if (atom.kind == Kind::Literal) return atom.literal();
  const NodeId node = atom.kind == Kind::Name ? nodes_[meaning_[atom.value]] : kNoNode;
  if (node == kNoNode || checking_.graph[node].op != Op::Const) return std::nullopt;
  return checking_.graph[node].value();
}

bool Bindings::is_plain_list(Atoms elements) const {
  return std::ranges::all_of(elements, [&](const Atom& element) {
    const std::optional<Scalar> value = literal_of(element);
    return value && value->dtype == literal_of(elements[0]).value_or(Scalar()).dtype;
  });
}

bool Bindings::bind_directly(StatementId id) {
  const SourceStatement& statement = source_.statements[id];
  const Atoms atoms = source_.operands(statement);
  if (statement.op == Op::Stack && !checking_.is_classic()) {
    return atoms.empty() || (is_absorbed_[id] && is_plain_list(atoms));
  }
  if (statement.op != Op::Const) return false;
  if (atoms[0].kind == Kind::Literal) {
    checking_.graph.set_origin({id});
    nodes_[id] = checking_.graph.constant(atoms[0].literal());
    checking_.graph.claim(nodes_[id], {id});
  }
  return true;
}

LiteralList Bindings::absorb(StatementId user, const Atom& atom) const {
  const auto refuse = [&](Span span, std::string message) {
    throw Refusal({user, rule::kAttributes, std::move(message), "", {}, span});
  };
  if (!is_list(atom))
    refuse(atom.span, fmt::format("{}= takes a list, in [ ]", spelling(atom.key)));
  LiteralList list{atom.span, {}, atom.kind == Kind::List ? elements_of(atom) : Atoms()};
  for (const Atom& element : elements_of(atom)) {
    const std::optional<Scalar> value = literal_of(element);
    if (!value) {
      refuse(list.span_of(list.values.size()),
             fmt::format("this list can hold only literals, and {} is not one",
                         printable(source_.at(element.span))));
    }
    list.values.push_back(value.value_or(Scalar()));
  }
  return list;
}

NodeId Bindings::stack_of(Origin origin, Atoms elements) {
  std::vector<NodeId> values;
  for (const Atom& element : elements) values.push_back(value_of(origin.statement, element));
  checking_.graph.set_origin(origin);
  return build_stack({checking_, origin.statement, Op::Stack, elements, values, {}});
}

NodeId Bindings::value_of(StatementId user, const Atom& atom) {
  if (atom.kind == Kind::Literal) {
    checking_.graph.set_origin({user});
    return checking_.graph.constant(atom.literal());
  }
  const StatementId named = atom.kind == Kind::Name ? meaning_[atom.value] : kNoStatement;
  if (named != kNoStatement && nodes_[named] != kNoNode) return nodes_[named];
  const Atoms elements = elements_of(atom);
  if (elements.empty()) {
    throw Refusal({user, rule::kStackAndIndex, "an empty list is not a value", "", {}, atom.span});
  }
  if (named == kNoStatement) return stack_of(Origin{user}.derived("list"), elements);
  return nodes_[named] = stack_of({named}, elements);
}

Site Bindings::site_of(StatementId id) {
  const SourceStatement& statement = source_.statements[id];
  const Atoms all = source_.operands(statement);
  const Atoms atoms = all.first(all.size() - count_lists(statement));
  operands_.clear();
  lists_.clear();
  for (const Atom& atom : atoms) operands_.push_back(value_of(id, atom));
  for (const Atom& list : all.subspan(atoms.size())) lists_.push_back(absorb(id, list));
  if (const Atom* list = source_.attribute(statement, list_key(statement.op))) {
    lists_.push_back(absorb(id, *list));
  }
  return {checking_, id, statement.op, atoms, operands_, lists_};
}

std::vector<NodeId> Bindings::known_operands(StatementId id) const {
  std::vector<NodeId> known;
  std::vector<Atoms> pending{source_.operands(source_.statements[id])};
  while (!pending.empty()) {
    const Atoms atoms = pending.back();
    pending.pop_back();
    for (const Atom& atom : atoms) {
      if (atom.kind == Kind::List) pending.push_back(source_.elements(atom));
      if (atom.kind != Kind::Name || atom.value == kNoStatement) continue;
      if (const NodeId node = nodes_[meaning_[atom.value]]; node != kNoNode) known.push_back(node);
    }
  }
  return known;
}

std::vector<NodeId> Bindings::take_nodes() {
  // %out is an output even if it is also used as a shape.
  const StatementId out = source_.find("out");
  if (out != kNoStatement && !has_failed_[out] && nodes_[meaning_[out]] == kNoNode) {
    const Atom name{.kind = Kind::Name, .value = out};
    if (!elements_of(name).empty()) value_of(out, name);
  }
  for (StatementId id = 0; id < nodes_.size(); ++id) nodes_[id] = nodes_[meaning_[id]];
  return std::move(nodes_);
}

}  // namespace uir
