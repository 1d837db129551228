#include "dev/prove/encoder.h"

#include <algorithm>
#include <utility>

namespace uir {
namespace {

constexpr unsigned kWidth = 32;
// In Z3's own units of work, so that a verdict does not depend on the machine. Each is a few
// seconds.
constexpr double kEffortOnBits = 2e7;
constexpr double kEffortOnIntegers = 2e6;
constexpr double kEffortOnSideQuestion = 1e4;
constexpr int kMostSideQuestions = 32;
constexpr size_t kMostFactors = 8;

z3::expr checked(z3::context& context, Z3_ast term) {
  context.check_error();
  return {context, term};
}

z3::expr is_nan(const z3::expr& x) { return checked(x.ctx(), Z3_mk_fpa_is_nan(x.ctx(), x)); }
z3::expr is_zero(const z3::expr& x) { return checked(x.ctx(), Z3_mk_fpa_is_zero(x.ctx(), x)); }
z3::expr has_sign(const z3::expr& x) { return checked(x.ctx(), Z3_mk_fpa_is_negative(x.ctx(), x)); }
z3::expr nearest_even(z3::context& context) { return checked(context, Z3_mk_fpa_rne(context)); }

// z3::abs frees a term too early in Z3 4.8.
z3::expr magnitude(const z3::expr& x) { return z3::ite(x < 0, -x, x); }

z3::expr from_bits(const z3::expr& bits) {
  return checked(bits.ctx(), Z3_mk_fpa_to_fp_bv(bits.ctx(), bits, bits.ctx().fpa_sort<kWidth>()));
}

z3::expr rounded(decltype(Z3_mk_fpa_add) op, const z3::expr& a, const z3::expr& b) {
  const z3::expr rounding = nearest_even(a.ctx());
  return checked(a.ctx(), op(a.ctx(), rounding, a, b));
}

z3::expr maximum(const z3::expr& a, const z3::expr& b) {
  if (a.is_bool()) return a || b;
  if (!a.is_fpa()) return z3::ite(a < b, b, a);
  const z3::expr takes_b = a < b || (is_zero(a) && is_zero(b) && has_sign(a));
  return z3::ite(is_nan(b) || takes_b, b, a);
}

}  // namespace

z3::expr same_bits(const z3::expr& a, const z3::expr& b) {
  return checked(a.ctx(), Z3_mk_eq(a.ctx(), a, b));
}

z3::expr Encoder::fresh(const z3::sort& sort) {
  return context_.constant(context_.int_symbol(names_++), sort);
}

z3::expr Encoder::variable(DType dtype) {
  switch (dtype) {
    case DType::Bool: return fresh(context_.bool_sort());
    case DType::F32: return fresh(context_.fpa_sort<kWidth>());
    case DType::I8: throw CannotEncode("they use i8");
    case DType::I32:
    case DType::Void: break;
  }
  if (theory_ == Theory::Bits) return fresh(context_.bv_sort(kWidth));
  z3::expr value = fresh(context_.int_sort());
  assume(value >= INT32_MIN && value <= INT32_MAX);
  factors_.push_back(value);
  return value;
}

z3::expr Encoder::integer(int64_t value) {
  return theory_ == Theory::Bits ? context_.bv_val(value, kWidth) : context_.int_val(value);
}

z3::expr Encoder::constant(Scalar value) {
  if (value.dtype == DType::Bool) return context_.bool_val(value.as_bool());
  if (value.dtype == DType::I32) return integer(value.as_i32());
  return from_bits(context_.bv_val(value.bits, kWidth)).simplify();
}

z3::expr Encoder::apply(Op op, DType dtype, std::vector<z3::expr> operands) {
  // In one order, the two spellings of a commutative op are one term, and need no proof.
  if (is_commutative(op) && operands[0].id() > operands[1].id()) {
    std::swap(operands[0], operands[1]);
  }
  const z3::expr& a = operands.front();
  const z3::expr& b = operands.back();
  if (op == Op::Div || op == Op::Mod) fails_if(b == 0);
  if (op == Op::Shl) fails_if(b < 0 || b > 31);
  switch (op) {
    case Op::Add:
      return a.is_bool() ? a || b : a.is_fpa() ? rounded(Z3_mk_fpa_add, a, b) : wrapped(a + b);
    case Op::Mul:
      return a.is_bool() ? a && b : a.is_fpa() ? rounded(Z3_mk_fpa_mul, a, b) : wrapped(a * b);
    case Op::Max: return maximum(a, b);
    case Op::CmpLt: return a.is_bool() ? !a && b : a < b;
    case Op::Xor:
      if (a.is_bool()) return a != b;
      require_bits("xor");
      return a ^ b;
    case Op::Div: return wrapped(divide(a, b).quotient);
    case Op::Mod: return divide(a, b).remainder;
    case Op::FloorDiv: return wrapped(divide(a, b, true).quotient);
    case Op::FloorMod: return divide(a, b, true).remainder;
    case Op::Shl:
    case Op::MaskedShl: return shifted(a, b);
    case Op::Recip: return rounded(Z3_mk_fpa_div, constant(Scalar::of(1.0F)), a);
    case UIR_RECIPE_OPS:  // all that is known is that they are functions
      return context_.function(std::string(spelling(op)).c_str(), a.get_sort(), a.get_sort())(a);
    case Op::Where: return z3::ite(a, operands[1], b);
    case Op::Detach: return a;
    case Op::Cast:
    case Op::ClampedCast: return converted(op, dtype, a);
    case Op::Bitcast:
      if (a.is_fpa() == (dtype == DType::F32)) return a;
      require_bits("bitcast");
      return a.is_fpa() ? bits_of(a) : from_bits(a);
    case UIR_STRUCTURAL_OPS:
    case UIR_SUGAR_OPS: break;
  }
  throw CannotEncode("they use " + std::string(spelling(op)));
}

bool Encoder::is_implied(const z3::expr& fact) {
  if (theory_ == Theory::Bits || ++side_questions_ > kMostSideQuestions) return false;
  return check(z3::mk_and(assumptions_) && !fact, kEffortOnSideQuestion, true) == z3::unsat;
}

z3::expr Encoder::wrapped(const z3::expr& exact) {
  const z3::expr fits = exact >= INT32_MIN && exact <= INT32_MAX;
  if (theory_ == Theory::Bits || is_implied(fits)) return exact;
  const z3::expr result = exact + fresh(context_.int_sort()) * integer(int64_t{1} << kWidth);
  assume(result >= INT32_MIN && result <= INT32_MAX);
  return result;
}

// As a choice of 32 products, which the solver can compare with other products.
z3::expr Encoder::shifted(const z3::expr& a, const z3::expr& count) {
  const z3::expr low_bits = theory_ == Theory::Bits ? count & 31 : z3::mod(count, 32);
  z3::expr result = a;
  for (int bits = 1; bits < 32; ++bits) {
    result = z3::ite(low_bits == bits, a * integer(int64_t{1} << bits), result);
  }
  return wrapped(result);
}

Division Encoder::divide(const z3::expr& a, const z3::expr& b, bool floors) {
  if (theory_ == Theory::Bits) {
    const z3::expr r = z3::srem(a, b);
    if (!floors) return {a / b, r};
    const z3::expr was_rounded_up = r != 0 && (r < 0) != (b < 0);
    const z3::expr q = z3::ite(was_rounded_up, a / b - 1, a / b);
    return {z3::ite(b == 0, integer(-1), q), z3::ite(b == 0, a, z3::ite(was_rounded_up, r + b, r))};
  }
  auto known = std::ranges::find_if(quotients_, [&](const Quotient& other) {
    return z3::eq(other.a, a) && z3::eq(other.b, b) && other.floors == floors;
  });
  if (known == quotients_.end()) {
    const Quotient added{a, b, floors, fresh(context_.int_sort())};
    assume(z3::ite(b != 0, added.is(added.value), added.value == -1));
    // It follows, but the solver is slow to see it.
    assume(b == 0 || magnitude(added.value) <= magnitude(a));
    factors_.push_back(added.value);
    known = quotients_.insert(known, added);
  }
  return {known->value, a - known->value * b};
}

z3::expr Encoder::Quotient::is(const z3::expr& candidate) const {
  const z3::expr r = a - candidate * b;
  const z3::expr is_small = z3::ite(b < 0, b < r && r < -b, -b < r && r < b);
  return is_small && z3::ite((floors ? b : a) < 0, r <= 0, r >= 0);
}

// Each of these is true of all integers. They are the steps that the solver cannot guess.
z3::expr Encoder::division_lemmas() const {
  std::vector<z3::expr> candidates = factors_;
  for (size_t i = 0; i < factors_.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      candidates.push_back(factors_[i] + factors_[j]);
      candidates.push_back(factors_[i] * factors_[j]);
    }
  }
  z3::expr_vector lemmas(context_);
  for (const Quotient& quotient : quotients_) {
    // Whatever leaves a proper remainder is the quotient, and so gives the same products.
    for (const z3::expr& candidate : candidates) {
      z3::expr same = quotient.value == candidate;
      for (const z3::expr& factor : factors_) {
        same = same && quotient.value * factor == candidate * factor;
      }
      lemmas.push_back(z3::implies(quotient.is(candidate), same));
    }
    // The limits of a remainder still hold when they are multiplied by another divisor.
    const z3::expr& b = quotient.b;
    const z3::expr r = quotient.a - quotient.value * b;
    for (const z3::expr& slack : {r, -r, b - 1 - r, b - 1 + r, -b - 1 - r, -b - 1 + r}) {
      for (const Quotient& other : quotients_) {
        lemmas.push_back(slack < 0 ||
                         z3::ite(other.b < 0, slack * other.b <= 0, slack * other.b >= 0));
      }
    }
  }
  return z3::mk_and(lemmas);
}

z3::expr Encoder::converted(Op op, DType dtype, const z3::expr& value) {
  if (value.is_bool()) {
    if (dtype == DType::Bool) return value;
    const Scalar one = dtype == DType::F32 ? Scalar::of(1.0F) : Scalar::of(1);
    return z3::ite(value, constant(one), constant({dtype, 0}));
  }
  if (dtype == DType::Bool) return value.is_fpa() ? !is_zero(value) : value != 0;
  if (value.is_fpa() == (dtype == DType::F32)) return value;
  require_bits("cast");
  if (dtype == DType::F32) {
    return checked(context_, Z3_mk_fpa_to_fp_signed(context_, nearest_even(context_), value,
                                                    context_.fpa_sort<kWidth>()));
  }
  const z3::expr toward_zero = checked(context_, Z3_mk_fpa_rtz(context_));
  const z3::expr truncated =
      checked(context_, Z3_mk_fpa_to_sbv(context_, toward_zero, value, kWidth));
  const z3::expr fits =
      value < constant(Scalar::of(0x1p31F)) && !(value < constant(Scalar::of(-0x1p31F)));
  if (op == Op::Cast) fails_if(!fits);
  const z3::expr limit = z3::ite(has_sign(value), integer(INT32_MIN), integer(INT32_MAX));
  return z3::ite(fits, truncated, z3::ite(is_nan(value), integer(0), limit));
}

z3::expr Encoder::bits_of(const z3::expr& real) const {
  return z3::ite(is_nan(real), context_.bv_val(Scalar::kNanBits, kWidth),
                 checked(context_, Z3_mk_fpa_to_ieee_bv(context_, real)));
}

void Encoder::require_bits(const char* what) const {
  if (theory_ != Theory::Bits) throw CannotEncode(what);
}

z3::expr Encoder::take_failure() {
  return z3::mk_or(std::exchange(failures_, z3::expr_vector(context_)));
}

z3::check_result Encoder::solve(const z3::expr& goal, double effort) {
  const z3::expr question = z3::mk_and(assumptions_) && goal;
  if (theory_ == Theory::Bits) return check(question, effort * kEffortOnBits, true);
  const double limit = effort * kEffortOnIntegers;
  if (!quotients_.empty() && factors_.size() <= kMostFactors &&
      check(question && division_lemmas(), limit, false) == z3::unsat) {
    return z3::unsat;
  }
  return check(question, limit, true);
}

z3::check_result Encoder::check(const z3::expr& question, double limit, bool knows_products) {
  // Multiplying out sums settles the identities of a ring.
  z3::params expanded(context_);
  expanded.set("som", true);
  const z3::tactic expand = z3::with(z3::tactic(context_, "simplify"), expanded);
  z3::params products(context_);
  products.set("arith.nl", knows_products);
  const z3::tactic search = theory_ == Theory::Bits
                                ? z3::tactic(context_, "default")
                                : z3::tactic(context_, "solve-eqs") & expand &
                                      z3::with(z3::tactic(context_, "smt"), products);
  z3::solver solver = (expand & search).mk_solver();
  // Z3 does not count all of its work, so there is a far looser limit in milliseconds too.
  z3::params limits(context_);
  limits.set("rlimit", static_cast<unsigned>(std::clamp<double>(limit, 1, INT32_MAX)));
  limits.set("timeout", static_cast<unsigned>(std::clamp<double>(limit / 100, 10'000, INT32_MAX)));
  solver.set(limits);
  solver.add(question);
  const z3::check_result result = solver.check();
  if (result == z3::sat) model_ = solver.get_model();
  return result;
}

Scalar Encoder::value_of(const z3::expr& term, DType dtype) const {
  const z3::expr value = model_->eval(dtype == DType::F32 ? bits_of(term) : term, true);
  if (dtype == DType::Bool) return Scalar::of(value.is_true());
  return {dtype, static_cast<uint32_t>(value.get_numeral_int64())};
}

}  // namespace uir
