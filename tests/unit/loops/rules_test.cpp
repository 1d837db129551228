#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "loops/simplify/guard.h"
#include "loops/simplify/rule_set.h"

namespace uir {
namespace {

// A measure that every built-in pattern rule makes smaller, so that they cannot go on for ever. It
// is the weight of the ops and variables, written out as a tree. What is under a div counts twice,
// and an op on constants weighs nothing, as it is folded at once.
struct Measure {
  int weight = 0;
  std::vector<int> uses;  // of each variable that is not a constant
};

int weight_of(Op op) {
  switch (op) {
    case Op::Div:
    case Op::Mod:
    case Op::Shl: return 6;
    case Op::Where: return 3;
    case Op::Mul:
    case Op::Max: return 2;
    default: return 1;
  }
}

// Says whether the term is a constant.
bool add_to(Measure& measure, const Term& term, const Rule& rule, int scale = 1) {
  if (term.kind == Term::Kind::Variable && !rule.variables[term.variable].is_constant) {
    measure.uses[term.variable] += scale;
    return false;
  }
  bool is_constant = true;
  for (const Term& operand : term.operands) {
    is_constant =
        add_to(measure, operand, rule, term.op == Op::Div ? 2 * scale : scale) && is_constant;
  }
  if (!is_constant) measure.weight += scale * weight_of(term.op);
  return is_constant;
}

bool shrinks(const Rule& rule) {
  Measure before{0, std::vector<int>(rule.variables.size())};
  Measure after = before;
  add_to(before, rule.pattern, rule);
  add_to(after, rule.replacement, rule);
  const bool copies_nothing = std::ranges::equal(after.uses, before.uses, std::less_equal());
  const bool drops_a_use = after.uses != before.uses;
  return copies_nothing &&
         (after.weight < before.weight || (after.weight == before.weight && drops_a_use));
}

TEST(BuiltInRules, EachMakesATermSmaller) {
  for (const Rule& rule : built_in_rules()) EXPECT_TRUE(rule.native || shrinks(rule)) << rule.name;
  EXPECT_FALSE(shrinks(parse_rule("swap: (add x y) => (add y x)").value()));
  EXPECT_FALSE(shrinks(parse_rule("double: (mul x 2) => (add x x)").value()));
}

// The tool does not spend its start-up on checking them.
TEST(BuiltInRules, PassTheChecksOnAUsersFile) {
  const std::vector<Rule> built_in = built_in_rules();
  const std::vector<Rule> read = read_rules(list_rules(built_in), "listing");
  EXPECT_EQ(read.size(), std::ranges::count(built_in, nullptr, &Rule::native));
}

Condition condition(const std::string& text) {
  return parse_rule("r: (add x y) => x if " + text).value().guard.front();
}

// Every set of values that is a run of the multiples of 1, 2 or 3, between -6 and 6.
std::vector<Known> small_sets() {
  std::vector<Known> sets;
  for (int64_t factor : {1, 2, 3}) {
    for (int64_t lo = -6; lo <= 6; lo += factor) {
      for (int64_t hi = lo; hi <= 6; hi += factor) sets.push_back({{lo, hi}, factor});
    }
  }
  return sets;
}

TEST(Guard, PassesOnlyIfTrueOfEveryValue) {
  using Truth = bool (*)(int64_t, int64_t);
  const std::vector<std::pair<std::string, Truth>> guards{
      {"x < y", [](int64_t x, int64_t y) { return x < y; }},
      {"x >= y", [](int64_t x, int64_t y) { return x >= y; }},
      {"x != -y", [](int64_t x, int64_t y) { return x != -y; }},
      {"x - y * y <= 2", [](int64_t x, int64_t y) { return x - y * y <= 2; }},
      {"x / y > 0", [](int64_t x, int64_t y) { return y != 0 && x / y > 0; }},
      {"x % y == 0", [](int64_t x, int64_t y) { return y != 0 && x % y == 0; }},
      {"x % y < 2", [](int64_t x, int64_t y) { return y != 0 && x % y < 2; }},
      {"(x * y + x) % 2 == 0", [](int64_t x, int64_t y) { return (x * y + x) % 2 == 0; }},
      {"power_of_two(x + y)", [](int64_t x, int64_t y) { return x + y > 0 && 16 % (x + y) == 0; }},
      {"no_wrap(x * y * 1073741824)",
       [](int64_t x, int64_t y) { return x * y >= -2 && x * y < 2; }},
  };
  for (const auto& [text, is_true] : guards) {
    const Condition guard = condition(text);
    for (Known xs : small_sets()) {
      for (Known ys : small_sets()) {
        const bool passes = surely_holds(guard, std::vector<std::optional<Known>>{xs, ys});
        bool always = true;
        for (int64_t x = xs.bounds.lo; x <= xs.bounds.hi; x += xs.factor) {
          for (int64_t y = ys.bounds.lo; y <= ys.bounds.hi; y += ys.factor)
            always = always && is_true(x, y);
        }
        ASSERT_TRUE(always || !passes) << text;
        // Of single values, it misses nothing.
        ASSERT_TRUE(passes == always || !xs.bounds.is_fixed() || !ys.bounds.is_fixed()) << text;
      }
    }
  }
}

TEST(Guard, DoesNotItselfOverflow) {
  const std::vector<std::optional<Known>> big{Known::of(int64_t{65536}),
                                              Known::of(int64_t{INT32_MIN})};
  EXPECT_TRUE(surely_holds(condition("x * x > 0"), big));
  EXPECT_TRUE(surely_holds(condition("-y > 0"), big));
  EXPECT_FALSE(surely_holds(condition("no_wrap(x * x * x * x)"), big));
  EXPECT_FALSE(surely_holds(condition("y * y * y * y == 0"), big));
}

TEST(Guard, ComparesFloatsAsIeeeDoes) {
  const auto holds = [](const std::string& text, float x, float y) {
    return surely_holds(condition(text),
                        std::vector{Known::of(Scalar::of(x)), Known::of(Scalar::of(y))});
  };
  EXPECT_TRUE(holds("x < y", -2.0F, -1.0F));
  EXPECT_TRUE(holds("x == y", -0.0F, 0.0F));
  EXPECT_FALSE(holds("x <= y", NAN, NAN));
  EXPECT_TRUE(holds("x < inf", 3e38F, 0.0F));
}

}  // namespace
}  // namespace uir
