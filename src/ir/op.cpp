#include "ir/op.h"

#include <array>

namespace uir {
namespace {

using enum OpClass;
constexpr int kMany = OpInfo::kMany;
constexpr int kCommutative = OpInfo::kCommutative;
constexpr int kLogical = OpInfo::kLogical;
constexpr int kRecipe = OpInfo::kRecipe;
constexpr DTypes kI32 = only(DType::I32);
constexpr DTypes kF32 = only(DType::F32);
constexpr DTypes kBits = kI32 | only(DType::Bool);

constexpr auto kOps = std::to_array<OpInfo>({
    {Op::Const, "const", Leaf, 1, "dtype"},
    {Op::Param, "param", Leaf, 1, "dtype shape"},
    {Op::Call, "call", Other, kMany, ""},
    {Op::Assert, "assert", Other, 2, ""},
    {Op::Add, "add", Elementwise, 2, "", kNumbers, kCommutative | kLogical},
    {Op::Mul, "mul", Elementwise, 2, "", kNumbers, kCommutative | kLogical},
    {Op::Max, "max", Elementwise, 2, "", kNumbers, kCommutative | kLogical},
    {Op::CmpLt, "cmplt", Elementwise, 2, "", kNumbers, kLogical},
    {Op::Xor, "xor", Elementwise, 2, "", kBits, kCommutative},
    {Op::Recip, "recip", Elementwise, 1, "", kF32},
    {Op::Where, "where", Elementwise, 3, "", kAnyDType},
    {Op::Bitcast, "bitcast", Elementwise, 1, "dtype", kNumbers},
    {Op::Detach, "detach", Elementwise, 1, "", kAnyDType},
    {Op::Exp2, "exp2", Elementwise, 1, "", kF32, kRecipe},
    {Op::Log2, "log2", Elementwise, 1, "", kF32, kRecipe},
    {Op::Sqrt, "sqrt", Elementwise, 1, "", kF32, kRecipe},
    {Op::Sin, "sin", Elementwise, 1, "", kF32, kRecipe},
    {Op::Div, "div", Elementwise, 2, "", kI32},
    {Op::Mod, "mod", Elementwise, 2, "", kI32},
    {Op::Shl, "shl", Elementwise, 2, "", kI32},
    {Op::Cast, "cast", Elementwise, 1, "dtype", kAnyDType},
    {Op::FloorDiv, "div", Elementwise, 2, "", kI32},
    {Op::FloorMod, "mod", Elementwise, 2, "", kI32},
    {Op::MaskedShl, "shl", Elementwise, 2, "", kI32},
    {Op::ClampedCast, "cast", Elementwise, 1, "dtype", kF32},
    {Op::Stack, "stack", Other, kMany, ""},
    {Op::Index, "index", Other, kMany, ""},
    {Op::Buffer, "buffer", Memory, 1, "dtype slot data url sha256"},
    {Op::Alloc, "alloc", Memory, 1, "dtype"},
    {Op::View, "shrink", Memory, kMany, "shape"},
    {Op::Load, "load", Other, 1, ""},
    {Op::Store, "store", Effect, 2, ""},
    {Op::Mma, "mma", Effect, 3, "lda ldb ldc"},
    {Op::After, "after", Memory, 2, ""},
    {Op::Range, "range", Other, 1, "axis"},
    {Op::End, "end", Effect, kMany, ""},
    {Op::Expand, "expand", Movement, 1, "shape"},
    {Op::Reshape, "reshape", Movement, 1, "shape"},
    {Op::Permute, "permute", Movement, 1, "order"},
    {Op::Pad, "pad", Movement, 1, "pads"},
    {Op::Window, "shrink", Movement, kMany, "shape"},
    {Op::Reduce, "reduce", Other, 1, "op pop"},
    {Op::Stage, "stage", Other, 1, ""},
    {Op::Neg, "neg", Sugar, 1, "", kNumbers},
    {Op::Sub, "sub", Sugar, 2, "", kNumbers},
    {Op::Fdiv, "fdiv", Sugar, 2, "", kF32},
    {Op::Relu, "relu", Sugar, 1, "", kNumbers},
    {Op::Exp, "exp", Sugar, 1, "", kF32},
    {Op::Log, "log", Sugar, 1, "", kF32},
    {Op::Floor, "floor", Sugar, 1, "", kF32},
    {Op::CmpEq, "cmpeq", Sugar, 2, "", kBits},
    {Op::Matmul, "matmul", Sugar, 2, ""},
    {Op::Gradient, "gradient", Sugar, 2, ""},
    {Op::Read, "", Other, 2, ""},
    {Op::Write, "", Effect, 3, ""},
    {Op::Hold, "", Other, kMany, ""},
});

constexpr bool is_in_its_group(const OpInfo& row) {
  switch (row.op) {
    case UIR_ELEMENTWISE_OPS: return row.op_class == Elementwise && row.takes != 0;
    case UIR_SUGAR_OPS: return row.op_class == Sugar;
    case UIR_STRUCTURAL_OPS: return row.op_class != Elementwise && row.op_class != Sugar;
  }
  return false;
}

constexpr bool table_follows_enum() {
  for (size_t i = 0; i < kOps.size(); ++i) {
    if (kOps[i].op != static_cast<Op>(i) || !is_in_its_group(kOps[i])) return false;
  }
  return kOps.back().op == Op::Hold;
}
static_assert(table_follows_enum(), "each op needs a row, in the order of the enum");

}  // namespace

std::span<const OpInfo> all_ops() { return kOps; }

const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

DTypes dtypes_taken(Op op, Dialect dialect) {
  const bool takes_bools = dialect == Dialect::Cmu10411 && (info(op).traits & kLogical) != 0;
  return takes_bools ? kLiteralDTypes : info(op).takes;
}

Op meaning_in_10_411(Op op) {
  switch (op) {
    case Op::Div: return Op::FloorDiv;
    case Op::Mod: return Op::FloorMod;
    case Op::Shl: return Op::MaskedShl;
    default: return op;  // the dialects agree
  }
}

}  // namespace uir
