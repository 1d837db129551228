#include <array>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "lang/check/check.h"
#include "lang/text/print.h"
#include "run/interpreter.h"

namespace uir {
namespace {

Tensor out_of(const std::string& text) { return Interpreter(read_program(text)).out(); }
std::string value(const std::string& expression) {
  return to_text(out_of("%v = stack -1.5 0.0 2.5\n%out = " + expression));
}

TEST(Sugar, MeansItsExpansion) {
  EXPECT_EQ(value("neg %v"), "[1.5 -0.0 -2.5]");
  EXPECT_EQ(value("relu %v"), "[0.0 0.0 2.5]");
  EXPECT_EQ(value("floor %v"), "[-2.0 0.0 2.0]");
  EXPECT_EQ(value("sub -2147483648 1"), "2147483647");
  EXPECT_EQ(value("fdiv 5.0 3.0"), to_text(Scalar::of(5.0F * (1.0F / 3.0F))));
  EXPECT_EQ(value("cmpeq 3 3"), "true");
  EXPECT_EQ(value("cmpeq 4 3"), "false");
  EXPECT_EQ(value("cmpeq 2 3"), "false");
  EXPECT_EQ(value("cmpeq false true"), "false");
  EXPECT_NEAR(out_of("%out = exp 2.0").floats()[0], std::exp(2.0), 1e-5);
  EXPECT_NEAR(out_of("%out = log 10.0").floats()[0], std::log(10.0), 1e-6);
}

TEST(Sugar, FloorTakesValuesThatNoIntegerHolds) {
  for (const std::string x : {"nan", "inf", "-inf", "1e+30", "-8388609.0"}) {
    EXPECT_EQ(value("floor " + x), x);
  }
  EXPECT_EQ(value("floor -0.0"), "0.0");
}

TEST(Sugar, MatmulMultipliesRowsByColumns) {
  const Program program = read_program("%out = matmul [[1 2 3] [4 5 6]] [[1 0] [10 1] [100 0]]",
                                       {.dialect = Dialect::Cmu10411});
  EXPECT_EQ(to_text(Interpreter(program).out()), "[[321 2] [654 5]]");
}

TEST(Gradient, IsTheSameWhateverOtherGradientsTheLossHas) {
  constexpr int kValues = 24;
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    std::string text = "%v0 = stage 0.7\n%v1 = stage -1.3\n";
    for (int i = 2; i < kValues; ++i) {
      const int a = i - 1 - static_cast<int>(random() % 2);
      const unsigned b = random() % i;
      constexpr std::array kOps{"add %v{} %v{}", "mul %v{} %v{}", "max %v{} %v{}", "sin %v{}",
                                "add %v{} %v{}", "detach %v{}",   "floor %v{}"};
      text += fmt::format("%v{} = {}\n", i,
                          fmt::format(fmt::runtime(kOps[random() % kOps.size()]), a, b));
    }
    text += fmt::format("%loss = add %v{} %v{}\n", kValues - 1, random() % kValues);
    std::string earlier;
    for (int i = 0; i < kValues; ++i) {
      const std::string gradient = fmt::format("gradient %loss %v{}\n", random() % kValues);
      ASSERT_EQ(out_of(text + earlier + "%out = " + gradient), out_of(text + "%out = " + gradient))
          << text << earlier << gradient;
      earlier += fmt::format("%g{} = {}", i, gradient);
    }
  }
}

// Statements that make %y, of six elements, from the vector %x and the matrix %m of its elements.
struct Function {
  const char* name;
  const char* body;
};

constexpr Function kFunctions[] = {
    {"add", "%y = add %x %x"},
    {"mul", "%s = sin %x\n%y = mul %x %s"},
    {"sub", "%s = mul %x %x\n%y = sub %x %s"},
    {"max", "%one = expand 1.0 shape=[6]\n%y = max %one %x"},
    {"relu", "%one = expand 1.0 shape=[6]\n%d = sub %x %one\n%y = relu %d"},
    {"where", "%one = expand 1.0 shape=[6]\n%c = cmplt %x %one\n%s = sin %x\n%y = where %c %x %s"},
    {"recip", "%y = recip %x"},
    {"fdiv", "%s = sqrt %x\n%y = fdiv %s %x"},
    {"exp2", "%y = exp2 %x"},
    {"exp", "%y = exp %x"},
    {"log2", "%y = log2 %x"},
    {"log", "%y = log %x"},
    {"sqrt", "%s = exp2 %x\n%y = sqrt %s"},
    {"identities", "%a = cast %x dtype=f32\n%b = bitcast %a dtype=f32\n%y = stage %b"},
    {"permute", "%c = reshape %x shape=[2 1 3]\n%y = permute %c order=[2 0 1]"},
    {"pad_and_window", "%p = pad %m pads=[1 0 0 2]\n%y = shrink %p 0 1 shape=[2 3]"},
    {"index_and_stack",
     "%a = index %m 1\n%e = index %m 0 2\n%b = stack %e 1.0 %e\n%y = stack %b %a"},
    {"expand_scalar", "%e = index %x 4\n%y = expand %e shape=[2 3]"},
    {"expand_inner_axis", "%c = shrink %m 0 1 shape=[2 1]\n%y = expand %c shape=[2 3]"},
    {"sum", "%s = reduce %m op=add\n%y = stack %s %s"},
    {"largest_in_each_column", "%s = reduce %m op=max\n%y = stack %s %s"},
    {"largest", "%s = reduce %m op=max pop=2\n%y = expand %s shape=[6]"},
    {"matmul",
     "%t = permute %m order=[1 0]\n%p = matmul %m %t\n%q = matmul %p %m\n"
     "%small = expand 0.1 shape=[2 3]\n%y = mul %q %small"},
};

class Gradient : public testing::TestWithParam<Function> {
 protected:
  // %loss weighs and squares %y, so that no element's share is like another's. %bend does the same
  // for its gradient.
  static Program program_for(std::string_view out) {
    return read_program(fmt::format(R"(
      %x = param 0 dtype=f32 shape=[6]
      %m = reshape %x shape=[2 3]
      {}
      %weights = stack 0.5 -1.0 0.75 0.25 -0.375 1.25
      %flat = reshape %y shape=[6]
      %square = mul %flat %flat
      %terms = mul %square %weights
      %loss = reduce %terms op=add
      %slope = gradient %loss %x
      %slopes = mul %slope %weights
      %bend = reduce %slopes op=add
      %curve = gradient %bend %x
      %out = stage %{})",
                                    GetParam().body, out));
  }

  static void expect_derivative(std::string_view of, std::string_view is) {
    Interpreter function(program_for(of));
    const auto at = [](const std::vector<float>& x) {
      return RunInputs{.params = {{0, Tensor::of(x)}}};
    };
    // Apart from each other and from 1, where max and where have their corners.
    const std::vector<float> x{0.6F, 1.7F, 0.85F, 1.3F, 0.45F, 1.5F};
    const std::vector<float> claimed = Interpreter(program_for(is)).out(at(x)).floats();
    constexpr float kStep = 1.0F / 256;
    double largest = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      std::vector<float> below = x;
      std::vector<float> above = x;
      below[i] -= kStep;
      above[i] += kStep;
      const double measured =
          (function.out(at(above)).floats()[0] - function.out(at(below)).floats()[0]) / (2 * kStep);
      EXPECT_NEAR(claimed[i], measured, 0.002 + 0.002 * std::abs(measured)) << "element " << i;
      largest = std::max(largest, std::abs(measured));
    }
    EXPECT_GT(largest, 0.1) << "a derivative of zero tests nothing";
  }
};

TEST_P(Gradient, MatchesFiniteDifferences) { expect_derivative("loss", "slope"); }
TEST_P(Gradient, MatchesFiniteDifferencesAtSecondOrder) { expect_derivative("bend", "curve"); }
INSTANTIATE_TEST_SUITE_P(EveryRule, Gradient, testing::ValuesIn(kFunctions),
                         [](const auto& test) { return std::string(test.param.name); });

TEST(GradientRules, TiesShareEvenly) {
  EXPECT_EQ(to_text(out_of("%x = stack 2.0 1.0 2.0\n%y = reduce %x op=max\n%out = gradient %y %x")),
            "[0.5 0.0 0.5]");
  EXPECT_EQ(to_text(out_of("%x = stage 0.0\n%y = relu %x\n%out = gradient %y %x")), "0.5");
}

TEST(GradientRules, DetachStopsOnePath) {
  EXPECT_EQ(
      to_text(out_of("%x = stage 3.0\n%d = detach %x\n%y = mul %x %d\n%out = gradient %y %x")),
      "3.0");
}

TEST(GradientRules, SharesAreSummedInOrderOfArrival) {
  // Users come first, so the shares are 1e8, -1e8 and then 1. In the text's order the 1 is lost.
  EXPECT_EQ(to_text(out_of(R"(%x = stage 1.0
                              %a = mul %x 1.0
                              %b = mul %x -1e8
                              %c = mul %x 1e8
                              %ab = add %a %b
                              %y = add %ab %c
                              %out = gradient %y %x)")),
            "1.0");
}

}  // namespace
}  // namespace uir
