// The value of each elementwise op, for the constant folder and the interpreter alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "ir/op.h"
#include "ir/scalar.h"

namespace uir {

namespace scalar_ops {

// By their recipes.
float exp2(float x);
float log2(float x);
float sqrt(float x);
float sin(float x);

inline float max_f32(float a, float b) {
  if (std::isnan(a) || std::isnan(b)) return NAN;
  if (a == b) return std::signbit(a) ? b : a;
  return std::max(a, b);
}

inline int64_t floor_div(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
inline int64_t floor_mod(int64_t a, int64_t b) { return a - floor_div(a, b) * b; }

// An integer wraps. Bools are 0 and 1 here, so that add is or, and mul is and.
inline Scalar of_integer(DType dtype, int64_t exact) {
  switch (dtype) {
    case DType::Bool: return Scalar::of(exact != 0);
    case DType::I32: return Scalar::of(static_cast<int32_t>(exact));
    case DType::F32: return Scalar::of(static_cast<float>(exact));
    case DType::I8: return {dtype, static_cast<uint32_t>(int32_t{static_cast<int8_t>(exact)})};
    case DType::Void: break;
  }
  return {};
}

inline std::optional<Scalar> convert(Op op, DType dtype, Scalar value) {
  if (value.dtype == dtype) return value;
  if (value.dtype != DType::F32) return of_integer(dtype, value.as_i32());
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
  using namespace scalar_ops;
  const bool is_real = a.dtype == DType::F32;
  const float x = a.as_f32();
  const float y = b.as_f32();
  const int64_t i = a.as_i32();
  const int64_t j = b.as_i32();
  constexpr std::optional<Scalar> kError;
  switch (op) {
    case Op::Add: return is_real ? Scalar::of(x + y) : of_integer(dtype, i + j);
    case Op::Mul: return is_real ? Scalar::of(x * y) : of_integer(dtype, i * j);
    case Op::Max: return is_real ? Scalar::of(max_f32(x, y)) : of_integer(dtype, std::max(i, j));
    case Op::CmpLt: return Scalar::of(is_real ? x < y : i < j);
    case Op::Xor: return of_integer(dtype, i ^ j);
    case Op::Div: return j == 0 ? kError : of_integer(dtype, i / j);
    case Op::Mod: return j == 0 ? kError : of_integer(dtype, i % j);
    case Op::Shl: return j < 0 || j > 31 ? kError : of_integer(dtype, i << j);
    case Op::FloorDiv: return of_integer(dtype, j == 0 ? -1 : floor_div(i, j));
    case Op::FloorMod: return of_integer(dtype, j == 0 ? i : floor_mod(i, j));
    case Op::MaskedShl: return of_integer(dtype, i << (j & 31));
    case Op::Recip: return Scalar::of(1.0F / x);
    case Op::Exp2: return Scalar::of(scalar_ops::exp2(x));
    case Op::Log2: return Scalar::of(scalar_ops::log2(x));
    case Op::Sqrt: return Scalar::of(scalar_ops::sqrt(x));
    case Op::Sin: return Scalar::of(scalar_ops::sin(x));
    case Op::Where: return a.as_bool() ? b : c;
    case Op::Detach: return a;
    case Op::Cast:
    case Op::ClampedCast: return convert(op, dtype, a);
    case Op::Bitcast:
      return Scalar{dtype, is_real || dtype == DType::F32 ? Scalar::of(x).bits : a.bits};
    case UIR_STRUCTURAL_OPS:
    case UIR_SUGAR_OPS: break;
  }
  return kError;
}

}  // namespace uir
