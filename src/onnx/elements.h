// Exact elementwise functions that the language lacks: comparisons, rounding and integer division.
// It has only `<` and `max`, and both must do right by NaN.
#pragma once

#include "onnx/value.h"

namespace uir::onnx {

Tensor magnitude(const Tensor& x);
// A NaN in either operand gives NaN.
Tensor minimum(const Tensor& x, const Tensor& y);
// These two leave a NaN in x as it is.
Tensor at_least(const Tensor& x, const Operand& least);
Tensor at_most(const Tensor& x, const Operand& most);
Tensor clamp(const Tensor& x, const Operand& least, const Operand& most);
// `positive`, negated where x is negative.
Tensor with_sign_of(const Tensor& x, const Tensor& positive);

Tensor is_nan(const Tensor& x);
Tensor is_finite(const Tensor& x);
Tensor equal(const Tensor& x, const Operand& y);
Tensor less_or_equal(const Tensor& x, const Tensor& y);
// Integers in the order of x. The zeros are equal, and NaN is greater than all else.
Tensor sort_key(const Tensor& x);

// To the nearest whole number, and to the even one of two.
Tensor round(const Tensor& x);
// The same in two ops, for |x| below 2^22.
Tensor round_small(const Tensor& x);
Tensor floor(const Tensor& x);

// Of integers, rounded toward zero.
Tensor truncated_quotient(const Tensor& x, const Operand& y);
// The f32 with this exponent, from -126 to 127.
Tensor two_to_the(const Tensor& exponent);

}  // namespace uir::onnx
