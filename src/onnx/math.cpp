// There are no branches: each way is computed, and a `where` picks. Where a formula would cancel,
// as tanh's does near zero, a polynomial takes over. Coefficients that are not plain fractions are
// minimax fits on the range that their comment gives. Where a rounding error would be magnified, it
// is computed exactly and carried along as a second f32.
#include "onnx/math.h"

#include <cmath>
#include <numbers>

#include "onnx/elements.h"

namespace uir::onnx {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;
using std::numbers::pi;

// Past this, 1 + x * x is x * x.
constexpr double kHuge = 0x1p14;

// The number high + low.
struct Pair {
  Tensor high;
  Tensor low;
};

// From the highest power down.
Tensor polynomial(const Tensor& x, std::initializer_list<double> coefficients) {
  const double* next = coefficients.begin();
  Tensor value = x * *next++;
  for (; next + 1 != coefficients.end(); ++next) value = (value + *next) * x;
  return value + *next;
}

Tensor exp2(const Tensor& x) { return apply(Op::Exp2, x); }

// Veltkamp's split, into halves of 12 bits.
Pair halves(const Tensor& x) {
  const Tensor scaled = x * 4097;
  const Tensor high = scaled - (scaled - x);
  return {high, x - high};
}

// Dekker's exact product. Its low part is not finite if an operand is near overflow.
Pair exact_product(const Tensor& x, const Tensor& y) {
  const Pair a = halves(x);
  const Pair b = halves(y);
  const Tensor product = x * y;
  return {product, a.high * b.high - product + a.high * b.low + a.low * b.high + a.low * b.low};
}

// Exact if x is zero or the larger.
Pair exact_sum(const Tensor& x, const Tensor& y) {
  const Tensor total = x + y;
  return {total, x - total + y};
}

// x - y * z, where that is small.
Tensor residual(const Tensor& x, const Tensor& y, const Tensor& z) {
  const Pair product = exact_product(y, z);
  return x - product.high - product.low;
}

// Where there is nothing to correct, as for a zero or an infinity, the correction means nothing.
Tensor corrected(const Tensor& x, const Tensor& correction) {
  return where(magnitude(correction) < magnitude(x) * 0x1p-20, x + correction, x);
}

// log2(x) for a positive, finite x. With x = m 2^e and s = (m - 1) / (m + 1), log m is 2 atanh s.
Pair precise_log2(const Tensor& x) {
  constexpr int32_t kRootOfHalf = 0x3f3504f3;
  constexpr double kScale = 2 * log2e;
  const Tensor is_subnormal = x < 0x1p-126;
  const Tensor bits = bitcast(where(is_subnormal, x * 0x1p24, x), DType::I32);
  const Tensor e = (bits - kRootOfHalf) / (1 << 23);
  const Tensor m = bitcast(bits - e * (1 << 23), DType::F32);

  const Tensor above = m + 1;
  const Tensor s = (m - 1) / above;
  const Tensor s_low = (residual(m - 1, s, above) - s * (m - (above - 1))) / above;
  const Tensor z = s * s;
  const Tensor rest =
      s_low + z * (s_low + s * polynomial(z, {1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3}));
  const Pair head = exact_product(s, x.builder->scalar(DType::F32, kScale));
  const Tensor tail = head.low + s * (kScale - static_cast<float>(kScale)) + rest * kScale;
  const Pair total = exact_sum(cast(e, DType::F32) - where(is_subnormal, 24, 0), head.high);
  return exact_sum(total.high, total.low + tail);
}

// x^y for an x that is not negative.
Tensor positive_pow(const Tensor& x, const Tensor& y) {
  const Pair precise = precise_log2(x);
  const Tensor logarithm = where(x < INFINITY, where(x > 0, precise.high, -INFINITY), x);
  const Pair exponent = exact_product(y, logarithm);
  const Tensor low = exponent.low + y * precise.low;
  // An exponent that has rounded up to 128 may still give a finite power.
  const Tensor is_large = exponent.high > 64;
  const Tensor power = exp2(where(is_large, exponent.high - 1, exponent.high)) *
                       (1 + where(magnitude(low) < 0x1p-10, low * ln2, 0));
  return where(equal(y, 0) | equal(x, 1), 1, where(is_large, power * 2, power));
}

// sin(x + quarter_turns * pi/2). The multiple of pi/2 to take from x, and pi/2 itself, are cut into
// pieces so short that their products are exact.
Tensor turned_sine(const Tensor& x, int quarter_turns) {
  constexpr double kPieces[] = {0x1.92p0, 0x1.fb4p-12, 0x1.444p-24, 0x1.68p-39, 0x1.84698ap-48};
  const Tensor turns = round_small(x * (2 / pi));
  const Tensor high = round_small(turns / 4096) * 4096;
  const Tensor low = turns - high;
  Tensor r = x + high * -kPieces[0];
  for (int i = 0; i < 4; ++i) r = r + (low * -kPieces[i] + high * -kPieces[i + 1]);
  r = r + low * -kPieces[4];
  // Far past the accurate range, this keeps the result between -1 and 1.
  r = clamp(r, -1.5, 1.5);
  const Tensor z = r * r;
  const Tensor sine =
      r + r * z * polynomial(z, {-1. / 39916800, 1. / 362880, -1. / 5040, 1. / 120, -1. / 6});
  const Tensor cosine = polynomial(z, {-1. / 3628800, 1. / 40320, -1. / 720, 1. / 24, -0.5, 1});
  const Tensor quadrant = cast(turns, DType::I32) + quarter_turns;
  const Tensor value = where(quadrant % 2 < 1, sine, cosine);
  return where(quadrant % 4 < 2, value, -value);
}

Value divide_in_range(const Tensor& x, const Tensor& y) {
  const Tensor quotient = x / y;
  return Value(quotient).with_exact(corrected(quotient, residual(x, quotient, y) / y));
}

// exp(x) / 2, which is finite a little longer than exp(x).
Tensor half_exp(const Tensor& x) {
  const Tensor is_large = x > 64;
  return exp(where(is_large, x - 32, x)) * where(is_large, std::exp(32.0) / 2, 0.5);
}

}  // namespace

// The reciprocal of a divisor near either end of the range would leave it.
Value divide(const Tensor& x, const Tensor& y) {
  const Tensor size = magnitude(y);
  const Tensor scale =
      where(size < 0x1p-100, 0x1p64, where(size > 0x1p100, 0x1p-32, y.builder->scalar(y.dtype, 1)));
  return divide_in_range(x * scale, y * scale);
}

Value divide(const Tensor& x, int64_t count) {
  return divide_in_range(x, x.builder->scalar(x.dtype, static_cast<double>(count)));
}

Value sqrt(const Tensor& x) {
  const Tensor root = apply(Op::Sqrt, x);
  return Value(root).with_exact(corrected(root, residual(x, root, root) * 0.5 / root));
}

// exp2 gets a rounded exponent t. What that leaves out is x - t ln 2, taken in exact steps.
Tensor exp(const Tensor& x) {
  constexpr double kShortLn2 = 355.0 / 512;
  const Tensor bounded = clamp(x, -105, 89);
  const Tensor t = bounded * log2e;
  const Tensor whole = round_small(t);
  const Tensor left_out =
      bounded + whole * -kShortLn2 + whole * (kShortLn2 - ln2) + (t - whole) * -ln2;
  return exp2(t) * (1 + left_out);
}

Tensor expm1(const Tensor& x) {
  // (e^x - 1 - x) / x^2 on [-1, 1].
  const Tensor series = polynomial(x, {2.757051e-06, 2.5412166e-05, 0.00019847693, 0.001388447,
                                       0.008333283, 0.041666783, 0.16666667, 0.5});
  return where(x * x < 1, x + x * x * series, exp(x) - 1);
}

Tensor log(const Tensor& x) { return apply(Op::Log2, x) * ln2; }

Tensor log1p(const Tensor& x) {
  const Tensor rounded = 1 + x;
  return log(rounded) + where((x > -1) & (x < 0x1p24), (x - (rounded - 1)) / rounded, 0);
}

Tensor pow(const Tensor& x, const Tensor& y) {
  const Tensor power = positive_pow(magnitude(x), y);
  const Tensor is_whole = equal(y, round(y));
  const Tensor is_odd = is_whole & !equal(y * 0.5, round(y * 0.5));
  const Tensor is_negative = bitcast(x, DType::I32) < 0;
  return where((x < 0) & (x > -INFINITY) & !is_whole, NAN,
               where(is_negative & is_odd, -power, power));
}

Value pow(const Tensor& x, float y) {
  constexpr float kMostFactors = 4;
  if (y == 0.5F) return sqrt(x);
  if (y == -0.5F) return 1 / sqrt(x);
  if (y == 0 || y != std::trunc(y) || std::abs(y) > kMostFactors)
    return pow(x, x.builder->scalar(DType::F32, y));
  Tensor product = x;
  for (int factors = 1; factors < static_cast<int>(std::abs(y)); ++factors) product = product * x;
  return y < 0 ? 1 / product : product;
}

Tensor sin(const Tensor& x) { return turned_sine(x, 0); }
Tensor cos(const Tensor& x) { return turned_sine(x, 1); }

Tensor atan(const Tensor& x) {
  const Tensor is_steep = x * x > 1;
  const Tensor t = where(is_steep, 1 / x, x);
  const Tensor z = t * t;
  // (atan t - t) / t^3 on [-1, 1].
  const Tensor angle = t + t * z *
                               polynomial(z, {0.0029745433, -0.016580997, 0.04355324, -0.07580553,
                                              0.10678929, -0.14214206, 0.19994137, -0.33333167});
  return where(is_steep, where(x < 0, -pi / 2, pi / 2) - angle, angle);
}

Tensor asin(const Tensor& x) { return atan(x / sqrt((1 - x) * (1 + x))); }
Tensor acos(const Tensor& x) { return 2 * atan(sqrt((1 - x) / (1 + x))); }

Tensor sinh(const Tensor& x) {
  const Tensor z = x * x;
  const Tensor half = half_exp(magnitude(x));
  const Tensor series = polynomial(z, {1. / 39916800, 1. / 362880, 1. / 5040, 1. / 120, 1. / 6});
  return where(z < 1, x + x * z * series, with_sign_of(x, half - 0.25 / half));
}

Tensor cosh(const Tensor& x) {
  const Tensor half = half_exp(magnitude(x));
  return half + 0.25 / half;
}

Tensor tanh(const Tensor& x) {
  const Tensor z = x * x;
  // (tanh x - x) / x^3 on [-0.625, 0.625].
  const Tensor series =
      polynomial(z, {-0.005717037, 0.020650579, -0.053743497, 0.13331491, -0.33333284});
  const Tensor far = 1 + -2 / (exp2(magnitude(x) * (2 * log2e)) + 1);
  return where(z < 0.625 * 0.625, x + x * z * series, with_sign_of(x, far));
}

Tensor asinh(const Tensor& x) {
  const Tensor a = magnitude(x);
  const Tensor is_huge = a > kHuge;
  const Tensor above_one = where(is_huge, a - 1, a + a * a / (1 + sqrt(1 + a * a)));
  return with_sign_of(x, log1p(above_one) + where(is_huge, ln2, 0));
}

Tensor acosh(const Tensor& x) {
  const Tensor is_huge = x > kHuge;
  const Tensor above_one = x - 1 + where(is_huge, 0, sqrt((x - 1) * (x + 1)));
  return where(x < 1, NAN, log1p(above_one) + where(is_huge, ln2, 0));
}

Tensor atanh(const Tensor& x) {
  const Tensor a = magnitude(x);
  return with_sign_of(x, 0.5 * log1p(2 * a / (1 - a)));
}

Tensor erf(const Tensor& x) {
  const Tensor z = x * x;
  // erf(x) / x - 1 on [-1, 1], and log2(1 - erf x) on [1, 4]. The second keeps falling after that.
  const Tensor series =
      polynomial(z, {-0.0005631419, 0.004917551, -0.026711311, 0.1128018, -0.37612325, 0.12837912});
  const Tensor exponent = polynomial(magnitude(x), {-0.0016695245, 0.021397887, -0.1281111,
                                                    -0.94386864, -1.6123868, -0.0037786202});
  return where(z < 1, x + x * series, with_sign_of(x, 1 - exp2(exponent)));
}

Tensor sigmoid(const Tensor& x) { return 1 / (1 + exp(-x)); }

Tensor log_add_exp(const Tensor& x, const Operand& y) {
  const Tensor larger = maximum(x, y);
  return where(is_finite(larger), larger + log1p(exp(-magnitude(x - y))), larger);
}

}  // namespace uir::onnx
