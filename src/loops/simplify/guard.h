// Decides a rule's guard from what is known about its variables.
//
// A condition passes only if it is true of every value that the variables can have. So the prover
// may assume it of the values themselves, and need not know how they were analysed.
#pragma once

#include <optional>
#include <span>

#include "ir/interval.h"
#include "loops/simplify/rule.h"

namespace uir {

// The values that an integer can have.
struct Known {
  Interval bounds;
  int64_t factor = 1;  // every value is a multiple of this; 0 if the only value is 0

  static Known of(int64_t value) { return {Interval::of(value), value < 0 ? -value : value}; }
  // An f32 is represented by its rank among all floats. Nothing is known of a NaN.
  static std::optional<Known> of(Scalar value);
  bool is_multiple_of(int64_t divisor) const { return divisor != 0 && factor % divisor == 0; }
};

// One entry for each variable; none for an f32 that is not a constant.
using KnownVariables = std::span<const std::optional<Known>>;

// Nothing is known of a result that is too large to work with, or that may divide by zero.
std::optional<Known> evaluate(const Formula& formula, KnownVariables variables);
// `word` is what no_wrap compares with. It is narrower than i32 only when rules are tested.
bool surely_holds(const Condition& condition, KnownVariables variables,
                  Interval word = Interval::all());

}  // namespace uir
