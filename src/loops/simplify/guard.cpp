#include "loops/simplify/guard.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace uir {
namespace {

int64_t magnitude(Interval a) { return std::max(-a.lo, a.hi); }

// Halide has had guards that overflowed. These give up instead, while a sum still fits in 64 bits.
constexpr int64_t kLargest = (int64_t{1} << 62) - 1;

bool product_fits(int64_t a, int64_t b) { return a == 0 || b <= kLargest / a; }

std::optional<Known> sum(Known a, Known b) {
  const Interval bounds = a.bounds + b.bounds;
  if (magnitude(bounds) > kLargest) return std::nullopt;
  return Known{bounds, std::gcd(a.factor, b.factor)};
}

std::optional<Known> product(Known a, Known b) {
  if (!product_fits(magnitude(a.bounds), magnitude(b.bounds))) return std::nullopt;
  return Known{a.bounds * b.bounds, product_fits(a.factor, b.factor) ? a.factor * b.factor : 1};
}

std::optional<Known> quotient(Known a, Known b) {
  if (b.bounds.contains(0)) return std::nullopt;
  return Known{over_corners(a.bounds, b.bounds, [](int64_t x, int64_t y) { return x / y; })};
}

std::optional<Known> remainder(Known a, Known b) {
  if (b.bounds.contains(0)) return std::nullopt;
  if (b.bounds.is_fixed() && a.is_multiple_of(b.bounds.lo)) return Known::of(0);
  if (b.bounds.is_fixed() && a.bounds.is_fixed()) return Known::of(a.bounds.lo % b.bounds.lo);
  const int64_t most = magnitude(b.bounds) - 1;
  return Known{
      {std::clamp<int64_t>(a.bounds.lo, -most, 0), std::clamp<int64_t>(a.bounds.hi, 0, most)}};
}

}  // namespace

std::optional<Known> Known::of(Scalar value) {
  if (value.dtype != DType::F32) return of(int64_t{value.as_i32()});
  if (std::isnan(value.as_f32())) return std::nullopt;
  const int64_t rank = value.bits & INT32_MAX;
  return of(std::signbit(value.as_f32()) ? -rank : rank);
}

std::optional<Known> evaluate(const Formula& formula, KnownVariables variables) {
  using enum Formula::Kind;
  if (formula.kind == Literal) return Known::of(formula.literal);
  if (formula.kind == Variable) return variables[formula.variable];
  const std::optional<Known> a = evaluate(formula.operands[0], variables);
  const std::optional<Known> b = evaluate(formula.operands[1], variables);
  if (!a || !b) return std::nullopt;
  switch (formula.kind) {
    case Add: return sum(*a, *b);
    case Subtract: return sum(*a, {{-b->bounds.hi, -b->bounds.lo}, b->factor});
    case Multiply: return product(*a, *b);
    case Divide: return quotient(*a, *b);
    case Remainder:
    case Variable:
    case Literal: break;
  }
  return remainder(*a, *b);
}

bool surely_holds(const Condition& condition, KnownVariables variables, Interval word) {
  using enum Condition::Kind;
  const std::optional<Known> first = evaluate(condition.operands.front(), variables);
  if (!first) return false;
  const Interval a = first->bounds;
  if (condition.kind == NoWrap) return a.within(word);
  if (condition.kind == PowerOfTwo) {
    return a.is_fixed() && a.lo > 0 && std::has_single_bit(static_cast<uint64_t>(a.lo));
  }
  const std::optional<Known> second = evaluate(condition.operands.back(), variables);
  if (!second) return false;
  const Interval b = second->bounds;
  switch (condition.kind) {
    case Less: return a.hi < b.lo;
    case AtMost: return a.hi <= b.lo;
    case Equal: return a.is_fixed() && a == b;
    case Unequal:
    case NoWrap:
    case PowerOfTwo: break;
  }
  return a.hi < b.lo || b.hi < a.lo;
}

}  // namespace uir
