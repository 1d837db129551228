#include "dev/traps/traps.h"

#include <cstring>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dev/draft/week.h"
#include "dev/traps/notation.h"
#include "lang/check/check.h"

namespace uir {
namespace {

std::string written(Dialect dialect, const std::vector<std::string>& lines) {
  Notation notation(dialect);
  for (const std::string& line : lines) notation.add(line);
  return notation.text();
}

TEST(Notation, NestsRepeatsAndDefinesANameAgain) {
  EXPECT_EQ(written(Dialect::Classic, {"%v = add (mul %i 2) 1", "repeat 2: %v = xor %v %v"}),
            "%i = param 0 dtype=i32\n%mul = mul %i 2\n%v = add %mul 1\n%v_2 = xor %v %v\n"
            "%v_3 = xor %v_2 %v_2\n");
}

TEST(Notation, SpellsListsAndParamsFor10411) {
  EXPECT_EQ(written(Dialect::Cmu10411, {"at (buffer 2 dtype=i32 data=[1 2]) %i"}),
            "%buffer = buffer 2 [1 2] dtype=i32 slot=0\n"
            "%i = param [] dtype=i32 slot=0 addrspace=ALU\n%at = shrink %buffer %i []\n");
}

// Making them throws if one has another verdict than it states, or breaks another rule.
TEST(Traps, EachWeekHasSomeThatComeFirstAndNoneUsesALaterWeek) {
  for (const Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    for (int week = 1; week <= week::kDevices; ++week) {
      const std::vector<Trap> traps = traps_for({dialect, week});
      ASSERT_FALSE(traps.empty());
      EXPECT_EQ(traps.front().week, week);
      for (const Trap& trap : traps) {
        const Directives directives = read_directives(trap.text);
        // Week 1 of 10-411 has to refuse what comes later.
        if (directives.rule != "docs/10-411.md#weeks") {
          EXPECT_LE(week_of_test({.bytes = trap.text, .dialect = dialect}), trap.week) << trap.text;
        }
        if (trap.week == 1 && trap.text.find("expect: invalid") == std::string::npos) {
          EXPECT_NO_THROW(read_program(trap.text, {dialect, 1})) << trap.text;
        }
        EXPECT_EQ(directives.kind, trap.kind);
        EXPECT_FALSE(directives.rule.empty() || directives.mistake.empty());
      }
    }
  }
}

TEST(Traps, Week1Of10411LosesOnlyWhatItCannotSay) {
  std::set<std::string> mistakes;
  for (const Trap& trap : traps_for({Dialect::Cmu10411, 1})) {
    EXPECT_THAT(trap.text, testing::Not(testing::HasSubstr("dtype=f32")));
    mistakes.insert(read_directives(trap.text).mistake.substr(std::strlen("forgetting that "), 20));
  }
  EXPECT_THAT(mistakes, testing::IsSupersetOf({"x div 0 is -1, and x", "a node can be reache",
                                               "a body has a new val", "100 nodes are over t",
                                               "an op that changes n", "an interval must cov"}));
}

TEST(Week, GoesByTheFolderOrElseByWhatATestUses) {
  const std::string stack = "%v = stack 1 2\n";
  EXPECT_EQ(week_of_test({.bytes = stack}), 1);
  EXPECT_EQ(week_of_test({.bytes = stack, .path = "week2/mine/week10/weekly/week3.uir"}), 10);
  EXPECT_EQ(week_of_test({.bytes = stack + "%w = add %v %v\n"}), week::kVectors);
  EXPECT_EQ(week_of_test({.bytes = stack + "%w = shrink %v 0 shape=[1]\n"}), week::kMovement);
  EXPECT_EQ(week_of_test({.bytes = "%i = range 2 axis=warp\n", .week = 3}), week::kTensorCores);
  EXPECT_EQ(week_of_test({.bytes = "%i = range 1.5\n"}), week::kLoops);
}

}  // namespace
}  // namespace uir
