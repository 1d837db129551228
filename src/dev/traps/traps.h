// Small tests, each aimed at one rule of the language or at one tempting but false rewrite.
//
// A random program seldom has both the op and the very operands that show such a mistake. The
// .traps files beside this one have them, for each week of the course.
#pragma once

#include <string>
#include <vector>

#include "dev/draft/test_kind.h"
#include "ir/program.h"

namespace uir {

struct Trap {
  int week;
  int number;  // within its week, where the more basic ones come first
  TestKind kind;
  std::string text;  // its opening comment also gives the rule and the likely mistake

  std::string name() const { return "week" + std::to_string(week) + "-" + std::to_string(number); }
};

// Up to the header's week, in the order to try them: that week's, and then the quickest first.
std::vector<Trap> traps_for(const Header& header, std::optional<TestKind> kind = std::nullopt);

}  // namespace uir
