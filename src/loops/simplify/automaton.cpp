#include "loops/simplify/automaton.h"

#include <algorithm>
#include <array>
#include <deque>
#include <tuple>

#include <absl/container/flat_hash_map.h>

#include "lang/text/print.h"
#include "loops/simplify/facts.h"

namespace uir {
namespace {

using ItemId = uint32_t;
constexpr ItemId kNoItem = UINT32_MAX;

struct Item {
  enum class Kind : uint8_t { Anything, AnyConstant, Literal, Operation };

  Kind kind = Kind::Anything;
  DTypes dtypes = kLiteralDTypes;
  Op op = Op::Const;
  uint32_t bits = 0;  // a literal's
  std::array<ItemId, 3> operands{};

  auto key() const { return std::tuple(kind, dtypes, op, bits, operands); }
};

// All that a node's state depends on.
struct Symbol {
  Op op = Op::Hold;  // stands for every op that patterns cannot name
  DType dtype = DType::Void;
  ItemId literal = kNoItem;  // for a constant that some pattern spells out
  std::array<Automaton::State, 3> operands{};

  auto key() const { return std::tuple(op, dtype, literal, operands); }
};

Item literal_item(Scalar value) {
  return {.kind = Item::Kind::Literal, .dtypes = only(value.dtype), .bits = value.bits};
}

}  // namespace

struct Automaton::Tables {
  struct MatchSet {
    std::vector<bool> items;
    std::vector<const Rule*> rules;
  };

  ItemId intern(const Term& term, const Rule& rule) {
    Item item;
    if (term.kind == Term::Kind::Literal) {
      item = literal_item(term.literal);
    } else if (term.kind == Term::Kind::Variable) {
      const Variable& variable = rule.variables[term.variable];
      item = {variable.is_constant ? Item::Kind::AnyConstant : Item::Kind::Anything,
              variable.dtypes};
    } else {
      const DTypes dtypes = term.target == DType::Void ? kLiteralDTypes : only(term.target);
      item = {Item::Kind::Operation, dtypes, term.op};
      for (size_t i = 0; i < term.operands.size(); ++i) {
        item.operands[i] = intern(term.operands[i], rule);
      }
      if (is_commutative(term.op)) std::sort(item.operands.begin(), item.operands.begin() + 2);
    }
    return intern(item);
  }

  ItemId intern(const Item& item) {
    const auto [entry, is_new] = item_ids.try_emplace(item.key(), items.size());
    if (is_new) items.push_back(item);
    return entry->second;
  }

  bool matches(ItemId id, const Symbol& symbol) const {
    const Item& item = items[id];
    if ((item.dtypes & only(symbol.dtype)) == 0) return false;
    switch (item.kind) {
      case Item::Kind::Anything: return true;
      case Item::Kind::AnyConstant: return symbol.op == Op::Const;
      case Item::Kind::Literal: return symbol.literal == id;
      case Item::Kind::Operation: break;
    }
    if (item.op != symbol.op) return false;
    const auto fits = [&](int operand, int subpattern) {
      return operand >= info(item.op).arity ||
             sets[symbol.operands[operand]].items[item.operands[subpattern]];
    };
    if (fits(0, 0) && fits(1, 1) && fits(2, 2)) return true;
    return is_commutative(item.op) && fits(0, 1) && fits(1, 0);
  }

  State work_out(const Symbol& symbol) {
    std::vector<bool> matched(items.size());
    for (ItemId id = 0; id < items.size(); ++id) matched[id] = matches(id, symbol);
    const auto [entry, is_new] = set_ids.try_emplace(matched, sets.size());
    if (is_new) {
      MatchSet& set = sets.emplace_back(MatchSet{matched, {}});
      for (const auto& [rule, root] : roots) {
        if (matched[root]) set.rules.push_back(rule);
      }
    }
    return entry->second;
  }

  std::string text_of(ItemId id) const {
    const Item& item = items[id];
    const std::string dtypes = item.dtypes == kLiteralDTypes ? "" : ":" + dtypes_text(item.dtypes);
    switch (item.kind) {
      case Item::Kind::Anything: return "_" + dtypes;
      case Item::Kind::AnyConstant: return "#" + dtypes;
      case Item::Kind::Literal:
        return to_text(Scalar{static_cast<DType>(std::countr_zero(item.dtypes)), item.bits});
      case Item::Kind::Operation: break;
    }
    std::string text = "(";
    text.append(spelling(item.op)).append(dtypes);
    for (int i = 0; i < info(item.op).arity; ++i)
      text.append(" ").append(text_of(item.operands[i]));
    return text + ")";
  }

  std::vector<Item> items;
  absl::flat_hash_map<decltype(Item().key()), ItemId> item_ids;
  std::vector<std::pair<const Rule*, ItemId>> roots;
  std::deque<MatchSet> sets;  // by state
  absl::flat_hash_map<std::vector<bool>, State> set_ids;
  absl::flat_hash_map<decltype(Symbol().key()), State> transitions;
};

Automaton::Automaton(const std::vector<Rule>& rules) : tables_(std::make_unique<Tables>()) {
  for (const Rule& rule : rules) {
    const ItemId root = rule.native ? tables_->intern({}) : tables_->intern(rule.pattern, rule);
    tables_->roots.emplace_back(&rule, root);
  }
}

Automaton::~Automaton() = default;

Automaton::State Automaton::step(const Graph& graph, NodeId id, const std::vector<State>& states) {
  const Node& node = graph[id];
  Symbol symbol{.dtype = node.dtype};
  if (const std::optional<Scalar> value = constant_of(graph, id)) {
    symbol.op = Op::Const;
    const auto literal = tables_->item_ids.find(literal_item(*value).key());
    if (literal != tables_->item_ids.end()) symbol.literal = literal->second;
  } else if (is_elementwise(node.op)) {
    symbol.op = rule_op(node.op);
    for (size_t i = 0; i < node.operands.size(); ++i) symbol.operands[i] = states[node.operands[i]];
  }
  const auto [transition, is_new] = tables_->transitions.try_emplace(symbol.key());
  if (is_new) transition->second = tables_->work_out(symbol);
  return transition->second;
}

const std::vector<const Rule*>& Automaton::candidates(State state) const {
  return tables_->sets[state].rules;
}

std::vector<std::string> Automaton::match_set(State state) const {
  std::vector<std::string> texts;
  for (ItemId id = 0; id < tables_->items.size(); ++id) {
    if (tables_->sets[state].items[id]) texts.push_back(tables_->text_of(id));
  }
  return texts;
}

Automaton::State States::of(NodeId id) {
  while (states_.size() <= id) {
    states_.push_back(automaton_.step(graph_, static_cast<NodeId>(states_.size()), states_));
  }
  return states_[id];
}

}  // namespace uir
