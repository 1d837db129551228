// Each function against the C library's, in double precision.
#include "onnx/math.h"

#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "onnx/elements.h"
#include "run/interpreter.h"

namespace uir::onnx {
namespace {

using Floats = std::vector<float>;
using Function = std::function<Tensor(const Tensor&, const Tensor&)>;
using Exact = double (*)(double, double);

constexpr int kUlps = 4;  // as docs/tools/uir-import.md states
constexpr int kSamples = 20'000;
constexpr float kLeast = 1e-45F;
constexpr float kGreatest = 3.4028235e38F;

// Half are spread evenly over [-most, most], and half over its exponents.
Floats samples(double most, int seed = 1) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
  Floats xs;
  for (int i = 0; i < kSamples; ++i) {
    const double size = most * (i % 4 < 2 ? uniform() : std::pow(1e-12, uniform()));
    xs.push_back(static_cast<float>(i % 2 == 0 ? size : -size));
  }
  return xs;
}

Floats with_edges(Floats xs, float greatest = kGreatest) {
  for (const float x :
       {0.0F, kLeast, 1e-38F, 1e-20F, 0.5F, 1.0F, 2.0F, 3.0F, greatest, INFINITY, NAN})
    xs.insert(xs.end(), {x, -x});
  return xs;
}

testing::AssertionResult is_within(int ulps, const Function& function, Exact exact,
                                   const Floats& xs, const Floats& ys) {
  Builder builder(Dialect::Cmu10411);
  const Shape shape{std::ssize(xs)};
  const Tensor x = builder.buffer(DType::F32, shape).load();
  const Tensor result = function(x, builder.buffer(DType::F32, shape).load());
  builder.buffer(DType::F32, shape).store(result);
  const RunInputs inputs{.buffers = {{0, uir::Tensor::of(xs).bits}, {1, uir::Tensor::of(ys).bits}}};
  const Floats got = Interpreter(builder.finish()).final_buffers(inputs).back().floats();
  for (size_t i = 0; i < xs.size(); ++i) {
    const auto wanted = static_cast<float>(exact(xs[i], ys[i]));
    const bool is_right = !std::isfinite(wanted) || !std::isfinite(got[i])
                              ? Scalar::of(wanted) == Scalar::of(got[i])
                              : wanted == got[i] || ulps_between(wanted, got[i]) <= ulps;
    if (!is_right) {
      return testing::AssertionFailure()
             << fmt::format("at {} and {}: {}, not {}", xs[i], ys[i], got[i], wanted);
    }
  }
  return testing::AssertionSuccess();
}

// clang-format off
#define EXPECT_WITHIN(ulps, ours, exact, xs)                                     \
  EXPECT_TRUE(is_within(ulps, [](const Tensor& x, const Tensor&) { return ours; }, \
                        [](double x, double) { return exact; }, xs, xs))
// clang-format on

TEST(Math, ExponentialsAndLogarithms) {
  EXPECT_WITHIN(kUlps, exp(x), std::exp(x), with_edges(samples(110)));
  EXPECT_WITHIN(kUlps, expm1(x), std::expm1(x), with_edges(samples(20)));
  EXPECT_WITHIN(kUlps, sigmoid(x), 1 / (1 + std::exp(-x)), with_edges(samples(87)));
  EXPECT_WITHIN(kUlps, log_add_exp(x, 0), std::fmax(x, 0) + std::log1p(std::exp(-std::abs(x))),
                with_edges(samples(100)));
  for (const double most : {4.0, 1e30}) {
    EXPECT_WITHIN(kUlps, log(x), std::log(x), with_edges(samples(most)));
    EXPECT_WITHIN(kUlps, log1p(x), std::log1p(x), with_edges(samples(most)));
    EXPECT_WITHIN(kUlps, sqrt(x), std::sqrt(x), with_edges(samples(most)));
  }
}

TEST(Math, CircularFunctions) {
  // The f32 nearest to each multiple of pi/2 is where a careless reduction loses every digit.
  Floats near_zeros;
  for (int turns = 1; turns < 660'000; turns += 7)
    near_zeros.push_back(static_cast<float>(turns * M_PI_2));
  for (const Floats& xs : {with_edges(samples(7), 1), samples(0x1p20), near_zeros}) {
    EXPECT_WITHIN(kUlps, sin(x), std::sin(x), xs);
    EXPECT_WITHIN(kUlps, cos(x), std::cos(x), xs);
  }
  EXPECT_WITHIN(kUlps, asin(x), std::asin(x), with_edges(samples(1)));
  EXPECT_WITHIN(kUlps, acos(x), std::acos(x), with_edges(samples(1)));
  EXPECT_WITHIN(kUlps, atan(x), std::atan(x), with_edges(samples(30)));
}

TEST(Math, HyperbolicFunctionsAndErf) {
  EXPECT_WITHIN(kUlps, erf(x), std::erf(x), with_edges(samples(6)));
  EXPECT_WITHIN(kUlps, tanh(x), std::tanh(x), with_edges(samples(10)));
  EXPECT_WITHIN(kUlps, atanh(x), std::atanh(x), with_edges(samples(1)));
  for (const double most : {4.0, 90.0, 1e6}) {
    EXPECT_WITHIN(kUlps, sinh(x), std::sinh(x), with_edges(samples(most)));
    EXPECT_WITHIN(kUlps, cosh(x), std::cosh(x), with_edges(samples(most)));
    EXPECT_WITHIN(kUlps, asinh(x), std::asinh(x), with_edges(samples(most)));
    EXPECT_WITHIN(kUlps, acosh(x), std::acosh(x), with_edges(samples(most)));
  }
}

TEST(Math, Powers) {
  const Function power = [](const Tensor& x, const Tensor& y) { return pow(x, y); };
  const Exact exact = [](double x, double y) { return std::pow(x, y); };
  EXPECT_TRUE(is_within(kUlps, power, exact, samples(1e4), samples(9, 2)));
  Floats near_one = samples(0.5);
  for (float& x : near_one) x += 1;
  EXPECT_TRUE(is_within(kUlps, power, exact, near_one, samples(200, 2)));
  Floats bases;
  Floats exponents;
  for (const float x : with_edges({})) {
    for (const float y : with_edges({})) {
      bases.push_back(x);
      exponents.push_back(y);
    }
  }
  EXPECT_TRUE(is_within(kUlps, power, exact, bases, exponents));
  EXPECT_WITHIN(kUlps, pow(x, 3), x * x * x, with_edges(samples(100)));
}

TEST(Math, RoundingIsExact) {
  Floats xs = with_edges(samples(1e8));
  for (int halves = -20; halves <= 20; ++halves) xs.push_back(static_cast<float>(halves) / 2);
  EXPECT_WITHIN(0, round(x), std::nearbyint(x), xs);
  EXPECT_WITHIN(0, floor(x), std::floor(x), xs);
}

TEST(Math, AWholeQuotientOrRootIsExactWhereItIsAskedFor) {
  Floats wholes;
  for (int n = 1; n <= 4096; ++n) wholes.push_back(static_cast<float>(n));
  EXPECT_WITHIN(0, divide(x * 7, x).exact(), x * 7 / x, wholes);
  EXPECT_WITHIN(0, sqrt(x * x).exact(), x, wholes);
}

}  // namespace
}  // namespace uir::onnx
