// Decides whether a rule is right: for all values that pass its guard and give its pattern no
// runtime error, the replacement has none either and has the same bits.
#pragma once

#include <string>
#include <vector>

#include "loops/simplify/rule.h"

namespace uir {

struct RuleVerdict {
  enum class Kind : uint8_t {
    Proved,
    Checked,  // marked [unproved], and right for every value at a smaller width
    Native,   // a function, which has no sides to compare
    Undecided,
    Wrong,
  };

  Kind kind;
  std::string detail;
};

// In each dialect that the rule is for, and at each dtype. `effort` scales the solver's limit.
RuleVerdict prove_rule(const Rule& rule, double effort = 1);

// "proved add-zero", with the detail on a line of its own.
std::string to_text(const RuleVerdict& verdict, const Rule& rule);
// "90 proved, 2 checked at a smaller width"
std::string tally_text(const std::vector<RuleVerdict>& verdicts);

}  // namespace uir
