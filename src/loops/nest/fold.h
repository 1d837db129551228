// Folds: the add, mul and max that a reduction repeats.
#pragma once

#include <cmath>

#include "ir/op.h"
#include "ir/scalar.h"

namespace uir {

// The value that changes nothing, to the bit: -0.0 + x is x, while 0.0 + -0.0 is not -0.0.
// So a fold that starts here equals one that starts at its first element.
inline Scalar identity_of(Op fold, DType dtype) {
  const auto by_fold = [&](auto add, auto mul, auto max) {
    return Scalar::of(fold == Op::Add ? add : fold == Op::Mul ? mul : max);
  };
  switch (dtype) {
    case DType::Bool: return by_fold(false, true, false);
    case DType::I32: return by_fold(0, 1, INT32_MIN);
    case DType::F32: return by_fold(-0.0F, 1.0F, -INFINITY);
    case DType::I8:
    case DType::Void: break;
  }
  return {};
}

}  // namespace uir
