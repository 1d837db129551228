// The value of each elementwise op, for the constant folder and the interpreter alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "ir/op.h"
#include "ir/scalar.h"

namespace uir {

// exp2, log2, sqrt or sin, by its recipe.
float evaluate_math(Op op, float x);

namespace scalar_ops {

inline float max_f32(float a, float b) {
  if (std::isnan(a) || std::isnan(b)) return NAN;
  if (a == b) return std::signbit(a) ? b : a;
  return std::max(a, b);
}

inline int64_t floor_div(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
inline int64_t floor_mod(int64_t a, int64_t b) { return a - floor_div(a, b) * b; }

// Bools are 0 and 1 here, so that add is or, and mul is and.
inline std::optional<int64_t> on_integers(Op op, int64_t a, int64_t b) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Mul: return a * b;
    case Op::Max: return std::max(a, b);
    case Op::CmpLt: return a < b ? 1 : 0;
    case Op::Xor: return a ^ b;
    case Op::Div: return b == 0 ? std::nullopt : std::optional(a / b);
    case Op::Mod: return b == 0 ? std::nullopt : std::optional(a % b);
    case Op::Shl: return b < 0 || b > 31 ? std::nullopt : std::optional(a << b);
    case Op::FloorDiv: return b == 0 ? -1 : floor_div(a, b);
    case Op::FloorMod: return b == 0 ? a : floor_mod(a, b);
    case Op::MaskedShl: return a << (b & 31);
    default: return std::nullopt;
  }
}

inline Scalar on_floats(Op op, float a, float b) {
  switch (op) {
    case Op::Add: return Scalar::of(a + b);
    case Op::Mul: return Scalar::of(a * b);
    case Op::Max: return Scalar::of(max_f32(a, b));
    case Op::CmpLt: return Scalar::of(a < b);
    case Op::Recip: return Scalar::of(1.0F / a);
    default: return Scalar::of(evaluate_math(op, a));
  }
}

inline std::optional<Scalar> convert(Op op, DType dtype, Scalar value) {
  if (value.dtype == dtype) return value;
  if (value.dtype != DType::F32) {
    if (dtype == DType::F32) return Scalar::of(static_cast<float>(value.as_i32()));
    return dtype == DType::Bool ? Scalar::of(value.as_bool()) : Scalar::of(value.as_i32());
  }
  const float x = value.as_f32();
  if (dtype == DType::Bool) return Scalar::of(x != 0.0F);
  if (x >= -0x1p31F && x < 0x1p31F) return Scalar::of(static_cast<int32_t>(x));
  if (op == Op::Cast) return std::nullopt;
  if (std::isnan(x)) return Scalar::of(0);
  return Scalar::of(x < 0 ? INT32_MIN : INT32_MAX);
}

}  // namespace scalar_ops

// `dtype` is the result's. There is no value where the language has a runtime error.
// It is inline so that a loop over elements, with a constant `op`, keeps only its own case.
inline std::optional<Scalar> evaluate(Op op, DType dtype, Scalar a, Scalar b = {}, Scalar c = {}) {
  switch (op) {
    case Op::Where: return a.as_bool() ? b : c;
    case Op::Detach: return a;
    case Op::Cast:
    case Op::ClampedCast: return scalar_ops::convert(op, dtype, a);
    case Op::Bitcast:
      if (a.dtype == DType::F32 || dtype == DType::F32) a = Scalar::of(a.as_f32());
      return Scalar{dtype, a.bits};
    default: break;
  }
  if (a.dtype == DType::F32) return scalar_ops::on_floats(op, a.as_f32(), b.as_f32());
  const std::optional<int64_t> exact = scalar_ops::on_integers(op, a.as_i32(), b.as_i32());
  if (!exact) return std::nullopt;
  return dtype == DType::Bool ? Scalar::of(*exact != 0) : Scalar::of(static_cast<int32_t>(*exact));
}

}  // namespace uir
