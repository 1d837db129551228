#include "ir/evaluate.h"

#include <gtest/gtest.h>

namespace uir {
namespace {

constexpr std::nullopt_t kError = std::nullopt;

std::optional<int32_t> on_i32(Op op, int32_t a, int32_t b) {
  const std::optional<Scalar> result = evaluate(op, DType::I32, Scalar::of(a), Scalar::of(b));
  return result ? std::optional(result->as_i32()) : kError;
}

std::optional<int32_t> to_i32(Op cast, float x) {
  const std::optional<Scalar> result = evaluate(cast, DType::I32, Scalar::of(x));
  return result ? std::optional(result->as_i32()) : kError;
}

std::optional<Scalar> on_f32(Op op, float a, float b = 0) {
  return evaluate(op, op == Op::CmpLt ? DType::Bool : DType::F32, Scalar::of(a), Scalar::of(b));
}

TEST(Evaluate, IntegersWrap) {
  EXPECT_EQ(on_i32(Op::Add, INT32_MAX, 1), INT32_MIN);
  EXPECT_EQ(on_i32(Op::Mul, 65537, 65536), 65536);
  EXPECT_EQ(on_i32(Op::Shl, 3, 31), INT32_MIN);
  EXPECT_EQ(on_i32(Op::Shl, -1, 4), -16);
  for (Op op : {Op::Div, Op::FloorDiv}) EXPECT_EQ(on_i32(op, INT32_MIN, -1), INT32_MIN);
  for (Op op : {Op::Mod, Op::FloorMod}) EXPECT_EQ(on_i32(op, INT32_MIN, -1), 0);
}

TEST(Evaluate, EachDialectRoundsItsOwnWay) {
  for (int32_t a = -12; a <= 12; ++a) {
    for (int32_t b : {-5, -2, -1, 1, 3, 4}) {
      const double quotient = static_cast<double>(a) / b;
      EXPECT_EQ(on_i32(Op::Div, a, b), std::trunc(quotient));
      EXPECT_EQ(on_i32(Op::Mod, a, b), a - std::trunc(quotient) * b);
      EXPECT_EQ(on_i32(Op::FloorDiv, a, b), std::floor(quotient));
      EXPECT_EQ(on_i32(Op::FloorMod, a, b), a - std::floor(quotient) * b);
    }
  }
}

TEST(Evaluate, ClassicHasErrorsWhereTheOtherDialectHasValues) {
  EXPECT_EQ(on_i32(Op::Div, 7, 0), kError);
  EXPECT_EQ(on_i32(Op::Mod, 7, 0), kError);
  EXPECT_EQ(on_i32(Op::Shl, 1, 32), kError);
  EXPECT_EQ(on_i32(Op::Shl, 1, -1), kError);
  EXPECT_EQ(on_i32(Op::FloorDiv, 7, 0), -1);
  EXPECT_EQ(on_i32(Op::FloorMod, 7, 0), 7);
  EXPECT_EQ(on_i32(Op::MaskedShl, 1, 33), 2);
  EXPECT_EQ(on_i32(Op::MaskedShl, 1, -1), INT32_MIN);
  for (float x : {NAN, INFINITY, 0x1p31F, -0x1.000002p31F}) EXPECT_EQ(to_i32(Op::Cast, x), kError);
  EXPECT_EQ(to_i32(Op::ClampedCast, NAN), 0);
  EXPECT_EQ(to_i32(Op::ClampedCast, 0x1p31F), INT32_MAX);
  EXPECT_EQ(to_i32(Op::ClampedCast, -INFINITY), INT32_MIN);
}

TEST(Evaluate, Casts) {
  EXPECT_EQ(to_i32(Op::Cast, -2.9F), -2);
  EXPECT_EQ(to_i32(Op::Cast, -0x1p31F), INT32_MIN);
  EXPECT_EQ(evaluate(Op::Cast, DType::F32, Scalar::of(16777217)), Scalar::of(16777216.0F));
  EXPECT_EQ(evaluate(Op::Cast, DType::F32, Scalar::of(true)), Scalar::of(1.0F));
  EXPECT_EQ(evaluate(Op::Cast, DType::Bool, Scalar::of(NAN)), Scalar::of(true));
  EXPECT_EQ(evaluate(Op::Cast, DType::Bool, Scalar::of(-0.0F)), Scalar::of(false));
  EXPECT_EQ(evaluate(Op::Cast, DType::Bool, Scalar::of(256)), Scalar::of(true));
}

TEST(Evaluate, BitcastHidesANansPayload) {
  const Scalar odd_nan{DType::F32, 0xffc12345};
  EXPECT_EQ(evaluate(Op::Bitcast, DType::I32, odd_nan), Scalar::of(0x7fc00000));
  EXPECT_EQ(evaluate(Op::Bitcast, DType::I32, Scalar::of(-1)), Scalar::of(-1));
  EXPECT_EQ(evaluate(Op::Bitcast, DType::F32, Scalar::of(INT32_MIN)), Scalar::of(-0.0F));
}

TEST(Evaluate, FloatsKeepNanAndTheSignOfZero) {
  EXPECT_EQ(on_f32(Op::Max, NAN, 1), Scalar::of(NAN));
  EXPECT_EQ(on_f32(Op::Max, 1, NAN), Scalar::of(NAN));
  EXPECT_EQ(on_f32(Op::Max, -0.0F, 0.0F), Scalar::of(0.0F));
  EXPECT_EQ(on_f32(Op::Max, 0.0F, -0.0F), Scalar::of(0.0F));
  EXPECT_EQ(on_f32(Op::Recip, -0.0F), Scalar::of(-INFINITY));
  EXPECT_EQ(on_f32(Op::CmpLt, -0.0F, 0.0F), Scalar::of(false));
  EXPECT_EQ(on_f32(Op::CmpLt, NAN, 1), Scalar::of(false));
  EXPECT_EQ(on_f32(Op::Add, 0x1p24F, 1), Scalar::of(0x1p24F));
}

TEST(Evaluate, BoolArithmeticIsLogic) {
  for (bool a : {false, true}) {
    for (bool b : {false, true}) {
      const auto apply = [&](Op op) {
        return evaluate(op, DType::Bool, Scalar::of(a), Scalar::of(b));
      };
      EXPECT_EQ(apply(Op::Add), Scalar::of(a || b));
      EXPECT_EQ(apply(Op::Max), Scalar::of(a || b));
      EXPECT_EQ(apply(Op::Mul), Scalar::of(a && b));
      EXPECT_EQ(apply(Op::Xor), Scalar::of(a != b));
      EXPECT_EQ(apply(Op::CmpLt), Scalar::of(!a && b));
    }
  }
}

}  // namespace
}  // namespace uir
