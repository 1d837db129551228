// ir/recipes.inc is arranged for vectors. Here it is held to the recipes as the language words
// them, with branches, and with each constant worked out from its formula.
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "ir/evaluate.h"

namespace uir {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

float rounded(double x) { return static_cast<float>(x); }

float floor_sugar(float x) {
  if (!(std::abs(x) < 0x1p23F)) return x;
  const auto truncated = static_cast<float>(static_cast<int32_t>(x));
  return truncated > x ? truncated + -1.0F : truncated;
}

template <typename Coefficient>
std::vector<float> coefficients(int degree, Coefficient of_power) {
  std::vector<float> highest_first;
  for (int k = degree; k >= 0; --k) highest_first.push_back(rounded(of_power(k)));
  return highest_first;
}

float horner(const std::vector<float>& highest_first, float x) {
  float sum = highest_first[0];
  for (size_t i = 1; i < highest_first.size(); ++i) sum = sum * x + highest_first[i];
  return sum;
}

double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
float two_to(int32_t n) { return std::bit_cast<float>((n + 127) << 23); }

float defined_exp2(float x) {
  static const auto series = coefficients(7, [](int k) { return std::pow(ln2, k) / factorial(k); });
  if (std::isnan(x)) return x;
  x = std::clamp(x, -150.0F, 128.0F);
  const float n = floor_sugar(x + 0.5F);
  const auto whole = static_cast<int32_t>(n);
  const int32_t half = whole / 2;
  return (horner(series, x - n) * two_to(half)) * two_to(whole - half);
}

float defined_log2(float x) {
  static const auto series = coefficients(4, [](int j) { return 2 / ((2 * j + 1) * ln2); });
  if (std::isnan(x) || x == INFINITY) return x;
  if (x < 0) return NAN;
  if (x == 0) return -INFINITY;
  const bool scaled = !std::isnormal(x);
  int e = 0;
  float m = 2 * std::frexp(scaled ? x * 0x1p23F : x, &e);
  --e;
  if (m > 1.4142135F) {
    m *= 0.5F;
    ++e;
  }
  if (scaled) e -= 23;
  const float s = (m - 1) * (1 / (m + 1));
  return static_cast<float>(e) + s * horner(series, s * s);
}

float defined_sqrt(float x) {
  if (std::isnan(x) || x == INFINITY || x == 0) return x;
  if (x < 0) return NAN;
  const float y = defined_exp2(defined_log2(x) * 0.5F);
  return (y + x * (1 / y)) * 0.5F;
}

float defined_sin(float x) {
  static const auto series =
      coefficients(6, [](int j) { return (j % 2 == 0 ? 1 : -1) / factorial(2 * j + 1); });
  if (!std::isfinite(x)) return NAN;
  const float k = floor_sugar(x * rounded(1 / (2 * pi)) + 0.5F);
  float r = (x + k * -6.28125F) + k * -rounded(2 * pi - 6.28125);
  if (r > rounded(pi / 2)) {
    r = rounded(pi) - r;
  } else if (r < -rounded(pi / 2)) {
    r = -rounded(pi) - r;
  }
  r = std::clamp(r, -rounded(pi / 2), rounded(pi / 2));
  return r * horner(series, r * r);
}

struct Recipe {
  Op op;
  float (*defined)(float);
};

class Recipes : public testing::TestWithParam<Recipe> {
 protected:
  static testing::AssertionResult agree_at(uint32_t bits, const Recipe& recipe = GetParam()) {
    const auto x = std::bit_cast<float>(bits);
    const float ours = evaluate(recipe.op, DType::F32, Scalar::of(x))->as_f32();
    const float defined = recipe.defined(x);
    if (Scalar::of(ours) == Scalar::of(defined)) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "at " << std::hexfloat << x << " it gives " << ours << ", not " << defined;
  }
};

TEST_P(Recipes, AgreeAroundEveryEdge) {
  std::vector<float> edges{INFINITY, NAN, 1.4142135F, 0x1p23F * rounded(2 * pi), 3.4028235e38F};
  for (int i = 0; i <= 320; ++i) edges.push_back(static_cast<float>(i) / 2);
  for (int i = 1; i <= 64; ++i) edges.push_back(rounded(i * pi / 2));
  for (int e = -149; e <= 127; ++e) edges.push_back(std::ldexp(1.0F, e));
  for (float edge : edges) {
    for (int ulps = -8; ulps <= 8; ++ulps) {
      ASSERT_TRUE(agree_at(std::bit_cast<uint32_t>(edge) + ulps));
      ASSERT_TRUE(agree_at(std::bit_cast<uint32_t>(-edge) + ulps));
    }
  }
}

TEST_P(Recipes, AgreeOnASeededSample) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> ordinary(-160, 160);
  for (int i = 0; i < 200'000; ++i) {
    ASSERT_TRUE(agree_at(random()));
    ASSERT_TRUE(agree_at(std::bit_cast<uint32_t>(ordinary(random))));
  }
}

// This takes minutes. After changing a recipe, run it with --gtest_also_run_disabled_tests.
TEST_P(Recipes, DISABLED_AgreeOnEveryInput) {
  const Recipe recipe = GetParam();
  uint32_t bits = 0;
  do {
    ASSERT_TRUE(agree_at(bits, recipe));
  } while (++bits != 0);
}

INSTANTIATE_TEST_SUITE_P(Math, Recipes,
                         testing::Values(Recipe{Op::Exp2, defined_exp2},
                                         Recipe{Op::Log2, defined_log2},
                                         Recipe{Op::Sqrt, defined_sqrt},
                                         Recipe{Op::Sin, defined_sin}),
                         [](const auto& test) { return std::string(spelling(test.param.op)); });

}  // namespace
}  // namespace uir
