// Inclusive ranges of integers, in arithmetic wide enough that one i32 op cannot overflow it.
#pragma once

#include <algorithm>
#include <cstdint>

namespace uir {

struct Interval {
  int64_t lo = INT32_MIN;
  int64_t hi = INT32_MAX;

  static constexpr Interval all() { return {}; }
  static constexpr Interval of(int64_t value) { return {value, value}; }

  constexpr bool is_fixed() const { return lo == hi; }
  constexpr bool contains(int64_t value) const { return lo <= value && value <= hi; }
  constexpr bool within(Interval outer) const { return outer.lo <= lo && hi <= outer.hi; }
  constexpr bool fits_i32() const { return within(all()); }
  // What is known of a result that wraps.
  constexpr Interval wrapped(Interval type = all()) const { return within(type) ? *this : type; }
  friend constexpr bool operator==(Interval, Interval) = default;
};

constexpr Interval kAnyI8{INT8_MIN, INT8_MAX};

constexpr Interval hull(Interval a, Interval b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
}

// The span of f over the four pairs of endpoints: exact when f is monotonic in each argument.
template <typename Function>
constexpr Interval over_corners(Interval a, Interval b, Function f) {
  const auto [lo, hi] = std::minmax({f(a.lo, b.lo), f(a.lo, b.hi), f(a.hi, b.lo), f(a.hi, b.hi)});
  return {lo, hi};
}

constexpr Interval operator+(Interval a, Interval b) { return {a.lo + b.lo, a.hi + b.hi}; }
constexpr Interval operator*(Interval a, Interval b) {
  return over_corners(a, b, [](int64_t x, int64_t y) { return x * y; });
}
constexpr Interval max(Interval a, Interval b) {
  return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
}

}  // namespace uir
