// Tries a rule on actual values, with the arithmetic of the constant folder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loops/simplify/rule_types.h"

namespace uir {

// A rule in one dialect, with a dtype for each variable.
struct RuleInstance {
  const Rule& rule;
  Dialect dialect;
  Typing typing;
};

constexpr int kFullWidth = 32;

// If the guard holds and the pattern has a value, but the replacement has another or none, says so:
// "x = -0.0: the pattern gives 0.0, and the replacement gives -0.0".
std::optional<std::string> counterexample_at(const RuleInstance& instance,
                                             const std::vector<Scalar>& values);

// Small, edge and random values, in that order. It finds most wrong rules, and with plain numbers.
std::optional<std::string> sample_rule(const RuleInstance& instance);

struct NarrowCheck {
  int width;
  int64_t cases = 0;  // those that passed the guard and in which the pattern has a value
  std::optional<std::string> counterexample;
};

// Every value of every variable, with i32 cut down to as many bits as that allows. An f32 takes
// every value of that many leading bits.
NarrowCheck check_rule_narrowly(const RuleInstance& instance);

}  // namespace uir
