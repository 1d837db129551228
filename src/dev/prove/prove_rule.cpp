#include "dev/prove/prove_rule.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "dev/equiv/rule_trials.h"
#include "dev/prove/encoder.h"
#include "lang/text/pipe.h"

namespace uir {
namespace {

using Kind = RuleVerdict::Kind;

// States that a rule is wrong, for the solver to refute.
class RuleEncoder {
 public:
  RuleEncoder(const RuleInstance& instance, Encoder& encoder)
      : instance_(instance), encoder_(encoder) {
    for (DType dtype : instance.typing) variables_.push_back(encoder.variable(dtype));
  }

  z3::expr is_wrong() {
    for (const Condition& condition : instance_.rule.guard) encoder_.assume(holds(condition));
    const z3::expr before = value_of(instance_.rule.pattern).first;
    in_pattern_ = false;
    const z3::expr after = value_of(instance_.rule.replacement).first;
    return in_each_case(encoder_.take_failure() || !same_bits(before, after));
  }

  std::vector<Scalar> model() const {
    std::vector<Scalar> values;
    for (size_t i = 0; i < variables_.size(); ++i) {
      values.push_back(encoder_.value_of(variables_[i], instance_.typing[i]));
    }
    return values;
  }

 private:
  // With its bools filled in, a `where` is gone, and the two sides often become one term.
  z3::expr in_each_case(z3::expr goal) const {
    z3::context& context = encoder_.context();
    for (const z3::expr& variable : variables_) {
      if (!variable.is_bool()) continue;
      const auto given = [&](bool value) {
        z3::expr_vector from(context);
        z3::expr_vector to(context);
        from.push_back(variable);
        to.push_back(context.bool_val(value));
        return goal.substitute(from, to);
      };
      goal = z3::ite(variable, given(true), given(false));
    }
    return goal;
  }

  std::pair<z3::expr, DType> value_of(const Term& term) {
    if (term.kind == Term::Kind::Literal)
      return {encoder_.constant(term.literal), term.literal.dtype};
    if (term.kind == Term::Kind::Variable) {
      return {variables_[term.variable], instance_.typing[term.variable]};
    }
    std::vector<z3::expr> operands;
    DType last = DType::Void;
    for (const Term& operand : term.operands) {
      const auto [value, dtype] = value_of(operand);
      operands.push_back(value);
      last = dtype;
    }
    const DType dtype = result_dtype(term, last);
    const z3::expr value = encoder_.apply(op_of(term, instance_.dialect, last), dtype, operands);
    if (in_pattern_) encoder_.assume(!encoder_.take_failure());
    return {value, dtype};
  }

  static unsigned width_of(const z3::expr& x) { return x.is_bv() ? x.get_sort().bv_size() : 0; }
  static z3::expr widened(const z3::expr& x, unsigned width) {
    return x.is_bv() ? z3::sext(x, width - width_of(x)) : x;
  }

  // As bits, each result is wide enough to be exact.
  z3::expr value_of(const Formula& formula) {
    using enum Formula::Kind;
    if (formula.operands.empty()) {
      const z3::expr leaf = formula.kind == Literal ? encoder_.constant(formula.literal)
                                                    : variables_[formula.variable];
      return leaf.is_bool() ? encoder_.apply(Op::Cast, DType::I32, {leaf}) : leaf;
    }
    z3::expr a = value_of(formula.operands[0]);
    z3::expr b = value_of(formula.operands[1]);
    const unsigned width = formula.kind == Multiply ? width_of(a) + width_of(b)
                                                    : std::max(width_of(a), width_of(b)) + 1;
    a = widened(a, width);
    b = widened(b, width);
    if (formula.kind == Add) return a + b;
    if (formula.kind == Subtract) return a - b;
    if (formula.kind == Multiply) return a * b;
    encoder_.assume(b != 0);
    const Division division = encoder_.divide(a, b);
    return formula.kind == Divide ? division.quotient : division.remainder;
  }

  z3::expr holds(const Condition& condition) {
    using enum Condition::Kind;
    z3::expr a = value_of(condition.operands.front());
    if (condition.kind == NoWrap) return a >= INT32_MIN && a <= INT32_MAX;
    if (condition.kind == PowerOfTwo) return is_power_of_two(a);
    z3::expr b = value_of(condition.operands.back());
    const unsigned width = std::max(width_of(a), width_of(b));
    a = widened(a, width);
    b = widened(b, width);
    switch (condition.kind) {
      case Less: return a < b;
      case AtMost: return a < b || equal(a, b);
      case Equal: return equal(a, b);
      case Unequal:
      case NoWrap:
      case PowerOfTwo: break;
    }
    return a < b || b < a;
  }

  static z3::expr equal(const z3::expr& a, const z3::expr& b) {
    return a.is_fpa() ? z3::expr(a.ctx(), Z3_mk_fpa_eq(a.ctx(), a, b)) : a == b;
  }

  z3::expr is_power_of_two(const z3::expr& x) const {
    if (x.is_bv()) return x > 0 && (x & (x - 1)) == 0;
    z3::expr_vector cases(encoder_.context());
    for (int bit = 0; bit < 63; ++bit) cases.push_back(x == encoder_.integer(int64_t{1} << bit));
    return z3::mk_or(cases);
  }

  const RuleInstance& instance_;
  Encoder& encoder_;
  std::vector<z3::expr> variables_;
  bool in_pattern_ = true;
};

bool uses(const Term& term, std::initializer_list<Op> ops) {
  return std::ranges::count(ops, term.op) > 0 ||
         std::ranges::any_of(term.operands, [&](const Term& part) { return uses(part, ops); });
}

bool uses(const Rule& rule, std::initializer_list<Op> ops) {
  return uses(rule.pattern, ops) || uses(rule.replacement, ops);
}

RuleVerdict solve(z3::context& context, const RuleInstance& instance, Theory theory,
                  double effort) {
  Encoder encoder(context, theory);
  RuleEncoder rule(instance, encoder);
  try {
    const z3::check_result result = encoder.solve(rule.is_wrong(), effort);
    if (result == z3::unsat) return {Kind::Proved};
    if (result == z3::unknown) return {Kind::Undecided};
  } catch (const CannotEncode&) {
    return {Kind::Undecided};
  }
  // The solver knows nothing of exp2 and its kin, so what it finds has to be tried.
  const std::optional<std::string> counterexample = counterexample_at(instance, rule.model());
  return counterexample ? RuleVerdict{Kind::Wrong, *counterexample} : RuleVerdict{Kind::Undecided};
}

RuleVerdict check_narrowly(const RuleInstance& instance) {
  const NarrowCheck check = check_rule_narrowly(instance);
  if (check.counterexample) {
    return {Kind::Wrong,
            fmt::format("with {}-bit integers, {}", check.width, *check.counterexample)};
  }
  if (check.cases == 0) {
    return {Kind::Undecided,
            fmt::format("not proved, and no {}-bit values pass the guard", check.width)};
  }
  const std::string passed = fmt::format("it holds for every value at {} bits", check.width);
  if (instance.rule.is_unproved) return {Kind::Checked, "not proved; " + passed};
  return {Kind::Undecided,
          "the solver did not finish; " + passed + ", so you may mark it [unproved]"};
}

RuleVerdict prove_instance(z3::context& context, const RuleInstance& instance, double effort) {
  if (const auto counterexample = sample_rule(instance)) return {Kind::Wrong, *counterexample};
  const Rule& rule = instance.rule;
  if (rule.is_unproved) return check_narrowly(instance);
  std::array theories{Theory::Bits, Theory::Integers};
  const bool is_about_size = uses(rule, {Op::Mul}) && !rule.guard.empty() && !uses(rule, {Op::Shl});
  if (uses(rule, {Op::Div, Op::Mod}) || is_about_size) std::swap(theories[0], theories[1]);
  for (Theory theory : theories) {
    RuleVerdict verdict = solve(context, instance, theory, effort);
    if (verdict.kind != Kind::Undecided) return verdict;
  }
  return check_narrowly(instance);
}

constexpr std::array kKindNames{"proved", "checked", "native", "undecided", "wrong"};

}  // namespace

RuleVerdict prove_rule(const Rule& rule, double effort) {
  if (rule.native != nullptr) return {Kind::Native};
  const bool depends_on_dialect = uses(rule, {Op::Div, Op::Mod, Op::Shl, Op::Cast});
  z3::context context;
  RuleVerdict worst{Kind::Proved};
  std::vector<Typing> done;
  for (Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    if (!rule.holds_in(dialect)) continue;
    for (const Typing& typing : typings_of(rule, dialect)) {
      if (!depends_on_dialect && std::ranges::count(done, typing) > 0) continue;
      done.push_back(typing);
      RuleVerdict verdict = prove_instance(context, {rule, dialect, typing}, effort);
      if (verdict.kind >= Kind::Undecided && depends_on_dialect && !rule.dialect) {
        verdict.detail = fmt::format("in {}, {}", spelling(dialect), verdict.detail);
      }
      if (verdict.kind == Kind::Wrong) return verdict;
      if (verdict.kind > worst.kind) worst = verdict;
    }
  }
  return worst;
}

std::string to_text(const RuleVerdict& verdict, const Rule& rule) {
  std::string text =
      fmt::format("{:9} {}", kKindNames[static_cast<size_t>(verdict.kind)], rule.name);
  if (verdict.kind >= Kind::Undecided) text += fmt::format(" ({})", rule.place);
  return text + (verdict.detail.empty() ? "" : "\n          " + verdict.detail) + "\n";
}

std::string tally_text(const std::vector<RuleVerdict>& verdicts) {
  constexpr std::array kPhrases{"proved", "only checked at a smaller width",
                                "native, which the unit tests check", "undecided", "wrong"};
  std::string text;
  for (size_t kind = 0; kind < kPhrases.size(); ++kind) {
    const auto count = std::ranges::count(verdicts, static_cast<Kind>(kind), &RuleVerdict::kind);
    if (count == 0 && kind > 0) continue;
    text += fmt::format("{}{} {}", kind == 0 ? "" : "; ", count, kPhrases[kind]);
  }
  return text + "\n";
}

}  // namespace uir
