// The flag is judged by the interpreter alone. tests/cli/run-native.bats takes it through C.
#include "driver/error_flag.h"

#include <gtest/gtest.h>

#include "dev/equiv/sampler.h"
#include "dev/gen/generate.h"
#include "lang/check/check.h"
#include "lang/text/print.h"
#include "loops/simplify/simplify.h"
#include "run/interpreter.h"

namespace uir {
namespace {

// Expects the flag to be set if the kernel has an error, and else the same buffers. Returns which.
bool fails_alike(const Program& program, const Program& flagged, const RunInputs& inputs = {}) {
  std::vector<Tensor> got = Interpreter(flagged).final_buffers(inputs);
  const bool is_flagged = got.back().bits[0] != 0;
  try {
    const std::vector<Tensor> expected = Interpreter(program).final_buffers(inputs);
    EXPECT_FALSE(is_flagged);
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_EQ(to_text(got[i], 1000), to_text(expected[i], 1000));
    return false;
  } catch (const RuntimeError& error) {
    EXPECT_TRUE(is_flagged) << error.what();
    return true;
  }
}

// Going through text checks that the flagged program is valid.
bool fails(const std::string& text) {
  const Program program = read_program(text);
  return fails_alike(program, read_program(print_program(with_error_flag(program).value())));
}

std::string storing(const std::string& dtype, const std::string& datum, const std::string& ops) {
  return "%in = buffer 1 slot=0 dtype=" + dtype + " data=[" + datum +
         "]\n%at = shrink %in 0 shape=[]\n%x = load %at\n" + ops +
         "\n%m = buffer 1 dtype=i32 slot=1\n%to = shrink %m 0 shape=[]\n%put = store %to %y\n"
         "%done = after %m %put\n";
}

TEST(ErrorFlag, IsSetFromJustPastEachLimit) {
  for (const char* fits : {"-2147483648.0", "2147483520.0", "-0.5"}) {
    EXPECT_FALSE(fails(storing("f32", fits, "%y = cast %x dtype=i32"))) << fits;
  }
  for (const char* past : {"-2147483904.0", "2147483648.0", "nan", "inf"}) {
    EXPECT_TRUE(fails(storing("f32", past, "%y = cast %x dtype=i32"))) << past;
  }
  for (const int x : {-1, 0, 1, 2, 31, 32}) {
    const auto with = [&](const char* ops) {
      return fails(storing("i32", std::to_string(x), ops));
    };
    EXPECT_EQ(with("%y = shl 1 %x"), x < 0 || x > 31);
    EXPECT_EQ(with("%y = div -2147483648 %x"), x == 0);
    EXPECT_EQ(with("%t = expand 5 shape=[32 2]\n%y = index %t 0 %x"), x < 0 || x > 1);
  }
}

TEST(ErrorFlag, ALoopWithNoTripsSparesOnlyWhatIsInIt) {
  const auto looping = [](const char* trips, const char* divisor) {
    return std::string("%m = buffer 1 dtype=i32 slot=0 data=[") + trips +
           "]\n%at = shrink %m 0 shape=[]\n%n = load %at\n%i = range %n\n%anchor = mul %i 0\n"
           "%q = div 1 " +
           divisor +
           "\n%y = add %q %i\n%put = store %at %y\n%loop = end %put %i\n%done = after %m %loop\n";
  };
  EXPECT_FALSE(fails(looping("0", "%anchor")));
  EXPECT_TRUE(fails(looping("1", "%anchor")));
  EXPECT_TRUE(fails(looping("0", "0")));
}

TEST(ErrorFlag, AKernelThatIsProvedSafeGetsNone) {
  const std::string ops = "%low = max %x 1\n%y = div 9 %low\n%bad = div 9 %x\n%no = assert %bad 0";
  EXPECT_FALSE(with_error_flag(read_program(storing("i32", "0", ops))));
}

// The generator keeps its ops safe. This gives them operands that need not be.
std::optional<Program> made_unsafe(Draft draft, uint64_t seed) {
  for (Line& line : draft.lines) {
    const bool is_arithmetic = line.op == Op::Add || line.op == Op::Mul || line.op == Op::Xor;
    if (!is_arithmetic || ++seed % 3 != 0) continue;
    const Op before = std::exchange(line.op, std::array{Op::Div, Op::Mod, Op::Shl}[seed / 3 % 3]);
    if (!checked(draft)) line.op = before;
  }
  return checked(draft);
}

TEST(ErrorFlag, AgreesWithTheInterpreterOnRandomPrograms) {
  std::array<int, 2> outcomes{};
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Program program =
        made_unsafe(generate({.seed = seed, .kind = TestKind::Render}), seed).value();
    const std::optional<Program> flagged = with_error_flag(program);
    if (!flagged) continue;
    SCOPED_TRACE(program.source->text);
    // As in a native run, the flagged program is text before any pass sees it.
    const Program simplified =
        read_program(print_program(simplify(read_program(print_program(*flagged)))));
    ++outcomes[fails_alike(program, simplified) ? 1 : 0];
    Sampler sampler(seed);
    RunInputs inputs;
    for (size_t i = 0; i < program.buffers.size(); ++i) {
      const Node& buffer = program.graph[program.buffers[i]];
      inputs.buffers[i].resize(buffer.size());
      for (uint32_t& bits : inputs.buffers[i])
        bits = sampler.draw(buffer.dtype, Style::Counts).bits;
    }
    ++outcomes[fails_alike(program, simplified, inputs) ? 1 : 0];
  }
  EXPECT_GT(outcomes[0], 40);
  EXPECT_GT(outcomes[1], 40);
}

}  // namespace
}  // namespace uir
