// Functions of f32, to within a few ulps and right at infinities and NaN. The language has only
// exp2, log2, sqrt and a sine that is good near zero, so the rest are made of those.
#pragma once

#include "onnx/value.h"

namespace uir::onnx {

// x / y and the square root, which are quick, each with its correctly rounded twin.
Value divide(const Tensor& x, const Tensor& y);
Value divide(const Tensor& x, int64_t count);
Value sqrt(const Tensor& x);

Tensor exp(const Tensor& x);
Tensor expm1(const Tensor& x);
Tensor log(const Tensor& x);
Tensor log1p(const Tensor& x);
Tensor pow(const Tensor& x, const Tensor& y);
// Small whole exponents and one half take far less work.
Value pow(const Tensor& x, float y);

// Accurate for |x| up to 2^20.
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor asin(const Tensor& x);
Tensor acos(const Tensor& x);
Tensor atan(const Tensor& x);

Tensor sinh(const Tensor& x);
Tensor cosh(const Tensor& x);
Tensor tanh(const Tensor& x);
Tensor asinh(const Tensor& x);
Tensor acosh(const Tensor& x);
Tensor atanh(const Tensor& x);

Tensor erf(const Tensor& x);
Tensor sigmoid(const Tensor& x);
// log(exp(x) + exp(y)), with no overflow.
Tensor log_add_exp(const Tensor& x, const Operand& y);

}  // namespace uir::onnx
