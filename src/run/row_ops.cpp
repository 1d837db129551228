#include "run/row_ops.h"

#include <type_traits>

#include "ir/error.h"
#include "ir/evaluate.h"

namespace uir {
namespace {

using enum DType;

template <Op kOp, DType kResult, DType kOperand>
[[gnu::flatten]] uint64_t on_scalars(uint32_t a, uint32_t b, uint32_t c) {
  const std::optional<Scalar> result =
      evaluate(kOp, kResult, {kOperand, a}, {kOperand, b}, {kOperand, c});
  return result ? result->bits : RowOp::kError;
}

template <Op kOp, DType kResult, DType kOperand>
[[gnu::flatten]] int64_t on_rows(int64_t length, Row out, Row a, Row b, Row c) {
  for (int64_t i = 0; i < length; ++i) {
    const uint64_t result = on_scalars<kOp, kResult, kOperand>(a[i], b[i], c[i]);
    if (result == RowOp::kError) return i;
    out[i] = static_cast<uint32_t>(result);
  }
  return length;
}

template <Op kOp, DType kResult, DType kOperand = kResult>
constexpr RowOp kRowOp{on_scalars<kOp, kResult, kOperand>, on_rows<kOp, kResult, kOperand>};

// Calls `body` with the dtype as a constant.
template <typename Body>
RowOp with_dtype(DType dtype, const Body& body) {
  switch (dtype) {
    case Bool: return body(std::integral_constant<DType, Bool>());
    case I32: return body(std::integral_constant<DType, I32>());
    case F32: return body(std::integral_constant<DType, F32>());
    case I8: return body(std::integral_constant<DType, I8>());
    case Void: break;
  }
  throw InternalError({}, "the interpreter has no kernel for void");
}

template <Op kOp, DType kResult>
RowOp from_any(DType operand) {
  return with_dtype(operand, [](auto from) { return kRowOp<kOp, kResult, from()>; });
}

template <Op kOp>
RowOp any_to_any(DType result, DType operand) {
  return with_dtype(result, [&](auto to) { return from_any<kOp, to()>(operand); });
}

template <Op kOp>
RowOp within(DType dtype) {
  return with_dtype(dtype, [](auto same) { return kRowOp<kOp, same()>; });
}

}  // namespace

RowOp row_op(Op op, DType result, DType operand) {
  switch (op) {
    case Op::Add: return within<Op::Add>(result);
    case Op::Mul: return within<Op::Mul>(result);
    case Op::Max: return within<Op::Max>(result);
    case Op::CmpLt: return from_any<Op::CmpLt, Bool>(operand);
    case Op::Cast: return any_to_any<Op::Cast>(result, operand);
    case Op::ClampedCast: return any_to_any<Op::ClampedCast>(result, operand);
    case Op::Bitcast: return any_to_any<Op::Bitcast>(result, operand);
    case Op::Recip: return kRowOp<Op::Recip, F32>;
    case Op::Exp2: return kRowOp<Op::Exp2, F32>;
    case Op::Log2: return kRowOp<Op::Log2, F32>;
    case Op::Sqrt: return kRowOp<Op::Sqrt, F32>;
    case Op::Sin: return kRowOp<Op::Sin, F32>;
    case Op::Div: return kRowOp<Op::Div, I32>;
    case Op::Mod: return kRowOp<Op::Mod, I32>;
    case Op::Shl: return kRowOp<Op::Shl, I32>;
    case Op::FloorDiv: return kRowOp<Op::FloorDiv, I32>;
    case Op::FloorMod: return kRowOp<Op::FloorMod, I32>;
    case Op::MaskedShl: return kRowOp<Op::MaskedShl, I32>;
    // These treat the bits of every dtype alike.
    case Op::Xor: return kRowOp<Op::Xor, I32>;
    case Op::Where: return kRowOp<Op::Where, I32, Bool>;
    case Op::Detach: return kRowOp<Op::Detach, I32>;
    case UIR_STRUCTURAL_OPS:
    case UIR_SUGAR_OPS: break;
  }
  throw InternalError({}, "the interpreter has no kernel for an op");
}

}  // namespace uir
