#include "dev/reduce/reduce.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dev/draft/edits.h"
#include "lang/check/check.h"
#include "run/interpreter.h"

namespace uir {
namespace {

using testing::HasSubstr;
using testing::Not;

// Also checks that the test only ever sees valid programs whose asserts hold.
std::string reduced(const std::string& text, const std::function<bool(const Program&)>& has_bug,
                    Dialect dialect = Dialect::Classic) {
  std::string best = text;
  const auto still_fails = [&](const Input& candidate) {
    const Program program = read_program(candidate);
    EXPECT_TRUE(Interpreter(program).check_asserts().holds()) << candidate.bytes;
    return has_bug(program);
  };
  reduce({.bytes = text, .dialect = dialect}, still_fails,
         [&](const std::string& smaller) { best = smaller; });
  return best;
}

auto mentions(const std::string& word) {
  return
      [=](const Program& program) { return program.source->text.find(word) != std::string::npos; };
}

TEST(Reduce, ReplacesNodesByTheirValuesAndKeepsAssertsTrue) {
  const auto asserts_a_quotient = [](const Program& program) {
    return program.asserts.size() == 1 &&
           program.graph[program.graph[program.asserts[0]].operands[0]].op == Op::Div;
  };
  EXPECT_EQ(
      reduced("# expect: pass\n%a = add 40 2\n%b = mul %a 3\n%q = div %b 5\n%ok = assert %q 25\n",
              asserts_a_quotient),
      "# expect: pass\n%q = div 0 1\n%ok = assert %q 0\n");
}

TEST(Reduce, InlinesCalls) {
  const std::string text =
      "%x = param 0 dtype=i32\n%f = xor %x 5\n%y = call %f 3\n%ok = assert %y 6\n";
  const auto asserts_an_xor = [](const Program& program) {
    return !program.asserts.empty() && mentions("xor")(program) &&
           program.graph[program.graph[program.asserts[0]].operands[0]].op != Op::Const;
  };
  EXPECT_THAT(reduced(text, asserts_an_xor), Not(HasSubstr("call")));
}

TEST(Reduce, ShrinksShapesTogether) {
  const std::string text =
      "%x = buffer 2310 dtype=f32 slot=0\n%v = load %x\n%m = reshape %v [70 33]\n"
      "%t = permute %m [1 0]\n";
  const auto transposes = [](const Program& program) {
    const Node& last = program.graph[program.graph.size() - 1];
    return last.op == Op::Permute && last.shape[0] >= 3 && last.shape[1] >= 2;
  };
  EXPECT_THAT(reduced(text, transposes, Dialect::Cmu10411), HasSubstr("[2 3]"));
}

TEST(Reduce, ShrinksTripCountsAndData) {
  const std::string text =
      "%x = buffer 5 dtype=i32 slot=0 data=[11 22 33 44 55]\n%i = range 5\n"
      "%at = shrink %x %i shape=[]\n%put = store %at 9\n%loop = end %put %i\n%y = after %x %loop\n";
  const auto overwrites_two = [](const Program& program) {
    if (program.buffers.empty()) return false;
    const Bits before = initial_contents(program, program.buffers[0]);
    return before.size() >= 2 && before[1] != 0 &&
           Interpreter(program).final_buffers()[0].bits[1] != before[1] && mentions("end")(program);
  };
  const std::string result = reduced(text, overwrites_two);
  EXPECT_THAT(result, HasSubstr("buffer 2 dtype=i32 slot=0 data=[0 1]"));
  EXPECT_THAT(result, HasSubstr("range 2"));
}

TEST(Reduce, FallsBackToLinesWhenTheBugIsInAComment) {
  EXPECT_EQ(reduced("%a = add 1 2\n%b = add %a 1  # here\n%c = add %b 1\n", mentions("# here")),
            "%a = add 1 2\n%b = add %a 1  # here\n");
}

TEST(Spell, WritesAnI8AsACast) {
  Draft draft{.header = {.week = 9}};
  FreshNames names(draft);
  const Tensor bytes{DType::I8, {2}, {Scalar::of(-128).bits, 7}};
  draft.lines = spell(bytes, names).lines;
  draft.lines.back().name = kOutName;
  const Program program = checked(draft).value();
  EXPECT_EQ(Interpreter(program).out({}), bytes);
}

}  // namespace
}  // namespace uir
