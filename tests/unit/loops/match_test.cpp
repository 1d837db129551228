#include "loops/simplify/match.h"

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "lang/check/check.h"
#include "loops/simplify/automaton.h"
#include "loops/simplify/rule_set.h"

namespace uir {
namespace {

std::set<Bindings> matches(const Rule& rule, const Graph& graph, NodeId id) {
  std::set<Bindings> found;
  find_match(rule, graph, id, [&](const Bindings& bindings) {
    found.insert(bindings);
    return false;
  });
  return found;
}

// The reference shares nothing with the matcher. It writes out every order of the pattern's
// commutative operands, and compares each with the node, position by position.
std::vector<Term> every_order(const Term& term) {
  std::vector<Term> orders{term};
  for (size_t i = 0; i < term.operands.size(); ++i) {
    std::vector<Term> longer;
    for (const Term& order : orders) {
      for (const Term& operand : every_order(term.operands[i]))
        longer.emplace_back(order).operands[i] = operand;
    }
    orders = longer;
  }
  for (size_t i = 0, count = orders.size(); i < count && is_commutative(term.op); ++i) {
    Term swapped = orders[i];
    std::swap(swapped.operands[0], swapped.operands[1]);
    orders.push_back(swapped);
  }
  return orders;
}

bool is_literally(const Term& term, const Rule& rule, const Graph& graph, NodeId id,
                  Bindings& bound, bool& repeats_agree) {
  const Node& node = graph[id];
  if (term.kind == Term::Kind::Literal) return node.op == Op::Const && node.value() == term.literal;
  if (term.kind == Term::Kind::Variable) {
    if (bound[term.variable] != kNoNode && bound[term.variable] != id) repeats_agree = false;
    bound[term.variable] = id;
    return !rule.variables[term.variable].is_constant || node.op == Op::Const;
  }
  if (node.op != term.op) return false;
  for (size_t i = 0; i < 2; ++i) {
    if (!is_literally(term.operands[i], rule, graph, node.operands[i], bound, repeats_agree))
      return false;
  }
  return true;
}

struct Expected {
  bool has_shape = false;
  std::set<Bindings> matches;
};

Expected by_brute_force(const Rule& rule, const std::vector<Term>& orders, const Graph& graph,
                        NodeId id) {
  Expected expected;
  for (const Term& order : orders) {
    Bindings bound(rule.variables.size(), kNoNode);
    bool repeats_agree = true;
    if (!is_literally(order, rule, graph, id, bound, repeats_agree)) continue;
    expected.has_shape = true;
    if (repeats_agree) expected.matches.insert(bound);
  }
  return expected;
}

constexpr std::array kOps{Op::Add, Op::Mul, Op::Div};

std::string random_pattern(std::mt19937& random, int depth, bool is_root = true) {
  constexpr std::array kLeaves{"x", "x", "y", "y", "z", "#c", "1", "2"};
  if (depth == 0 || (!is_root && random() % 3 == 0)) return kLeaves[random() % kLeaves.size()];
  std::string text = "(" + std::string(spelling(kOps[random() % kOps.size()]));
  for (int i = 0; i < 2; ++i) text.append(" ").append(random_pattern(random, depth - 1, false));
  return text + ")";
}

Graph random_graph(std::mt19937& random) {
  Graph graph;
  for (uint32_t slot : {0, 1}) graph.make(Op::Param, DType::I32, {}, {}, slot);
  for (int value : {1, 2}) graph.integer(value);
  while (graph.size() < 150) {
    const auto operand = [&] {
      return static_cast<NodeId>(random() % (1 + random() % graph.size()));
    };
    const Op op = kOps[random() % kOps.size()];
    graph.apply(op, {operand(), operand()});
  }
  return graph;
}

TEST(Match, AgreesWithBruteForceOnRandomPatterns) {
  std::mt19937 random(1);
  std::vector<Rule> rules;
  for (int i = 0; i < 200; ++i) {
    rules.push_back(parse_rule("r: " + random_pattern(random, 1 + i % 3) + " => 0").value());
  }
  Automaton automaton(rules);
  size_t found = 0;
  for (int round = 0; round < 10; ++round) {
    const Graph graph = random_graph(random);
    States states(automaton, graph);
    for (const Rule& rule : rules) {
      const std::vector<Term> orders = every_order(rule.pattern);
      for (NodeId id = 0; id < graph.size(); ++id) {
        const Expected expected = by_brute_force(rule, orders, graph, id);
        ASSERT_EQ(std::ranges::count(states.candidates(id), &rule) == 1, expected.has_shape)
            << rule.text;
        ASSERT_EQ(matches(rule, graph, id), expected.matches) << rule.text;
        found += expected.matches.size();
      }
    }
  }
  EXPECT_GT(found, 10'000);
}

TEST(Match, FindsARepeatedSubpatternWhoseOperandsAreSwappedAndShared) {
  const Program program = read_program(R"(
    %a = param 0 dtype=f32
    %b = param 1 dtype=f32
    %c = param 2 dtype=f32
    %left = mul -1.0 %a
    %right = mul %a -1.0
    %one = add %left 1.0
    %other = add 1.0 %right
    %square = mul %one %other
    %shared = mul %one %one
    %bc = mul %b %c
    %swapped = add %bc %square
    %out = add %bc %shared)");
  const std::vector<Rule> rules = read_rules(
      "lerp: (add (mul (add 1.0 (mul a -1.0)) (add 1.0 (mul a -1.0))) (mul c b)) => a", "");
  Automaton automaton(rules);
  States states(automaton, program.graph);
  const auto node = [&](const char* name) {
    return program.node_of_statement[program.source->find(name)];
  };
  for (const char* root : {"swapped", "out"}) {
    EXPECT_EQ(states.candidates(node(root)).size(), 1);
    const std::set<Bindings> both_ways{{node("a"), node("b"), node("c")},
                                       {node("a"), node("c"), node("b")}};
    EXPECT_EQ(matches(rules[0], program.graph, node(root)), both_ways);
  }
}

TEST(Match, OffersOnlyTheRulesThatFitHoweverManyThereAre) {
  std::string text;
  for (int i = 0; i < 2000; ++i)
    text += "r" + std::to_string(i) + ": (add x " + std::to_string(i) + ") => x\n";
  const std::vector<Rule> rules = read_rules(text, "");
  const Program program = read_program("%x = param 0 dtype=i32\n%out = add 1234 %x");
  Automaton automaton(rules);
  EXPECT_EQ(States(automaton, program.graph).candidates(program.out), std::vector{&rules[1234]});
}

}  // namespace
}  // namespace uir
