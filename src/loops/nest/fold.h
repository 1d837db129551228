// Folds: the add, mul and max that a reduction repeats.
#pragma once

#include <cmath>

#include "ir/op.h"
#include "ir/scalar.h"

namespace uir {

// The value that changes nothing, to the bit: -0.0 + x is x, while 0.0 + -0.0 is not -0.0.
// So a fold that starts here equals one that starts at its first element.
inline Scalar identity_of(Op fold, DType dtype) {
  if (dtype == DType::I32) return Scalar::of(fold == Op::Add ? 0 : fold == Op::Mul ? 1 : INT32_MIN);
  return Scalar::of(fold == Op::Add ? -0.0F : fold == Op::Mul ? 1.0F : -INFINITY);
}

}  // namespace uir
