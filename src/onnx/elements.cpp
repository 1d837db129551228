#include "onnx/elements.h"

#include <cmath>

namespace uir::onnx {
namespace {

// From here on, every f32 is a whole number.
constexpr double kWhole = 0x1p23;

}  // namespace

Tensor magnitude(const Tensor& x) { return maximum(x, -x); }

Tensor minimum(const Tensor& x, const Tensor& y) {
  return x.dtype == DType::F32 ? -maximum(-x, -y) : at_most(x, y);
}

Tensor at_least(const Tensor& x, const Operand& least) { return where(x < least, least, x); }
Tensor at_most(const Tensor& x, const Operand& most) { return where(x > most, most, x); }

Tensor clamp(const Tensor& x, const Operand& least, const Operand& most) {
  return at_most(at_least(x, least), most);
}

Tensor with_sign_of(const Tensor& x, const Tensor& positive) {
  return where(x < 0, -positive, positive);
}

Tensor is_nan(const Tensor& x) { return !((x < 1) | (x > 0)); }
Tensor is_finite(const Tensor& x) { return magnitude(x) < INFINITY; }

Tensor equal(const Tensor& x, const Operand& y) {
  if (x.dtype == DType::Bool) return !apply(Op::Xor, x, y);
  const Tensor differs = (x < y) | (x > y);
  return x.dtype == DType::F32 ? !(differs | is_nan(maximum(x, y))) : !differs;
}

Tensor less_or_equal(const Tensor& x, const Tensor& y) {
  return x.dtype == DType::F32 ? !((x > y) | is_nan(maximum(x, y))) : !(x > y);
}

Tensor sort_key(const Tensor& x) {
  if (x.dtype != DType::F32) return cast(x, DType::I32);
  const Tensor bits = bitcast(x + 0, DType::I32);
  return where(bits < 0, apply(Op::Xor, bits, INT32_MAX), bits);
}

Tensor round(const Tensor& x) {
  const Tensor size = magnitude(x);
  return where(size < kWhole, with_sign_of(x, size + kWhole - kWhole), x);
}

Tensor round_small(const Tensor& x) { return x + 1.5 * kWhole - 1.5 * kWhole; }

Tensor floor(const Tensor& x) {
  const Tensor nearest = round(x);
  return where(x < nearest, nearest - 1, nearest);
}

Tensor truncated_quotient(const Tensor& x, const Operand& y) {
  const Tensor floored = x / y;
  return where((floored < 0) & cast(x % y, DType::Bool), floored + 1, floored);
}

Tensor two_to_the(const Tensor& exponent) { return bitcast((exponent + 127) * kWhole, DType::F32); }

}  // namespace uir::onnx
