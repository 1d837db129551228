#include "ir/op.h"

#include <array>

namespace uir {
namespace {

using enum OpClass;
constexpr int kMany = OpInfo::kMany;
constexpr bool kCommutative = true;

constexpr auto kOps = std::to_array<OpInfo>({
    {Op::Const, "const", Leaf, 1, "dtype"},
    {Op::Param, "param", Leaf, 1, "dtype shape"},
    {Op::Call, "call", Other, kMany, ""},
    {Op::Assert, "assert", Other, 2, ""},
    {Op::Add, "add", Elementwise, 2, "", kCommutative},
    {Op::Mul, "mul", Elementwise, 2, "", kCommutative},
    {Op::Max, "max", Elementwise, 2, "", kCommutative},
    {Op::CmpLt, "cmplt", Elementwise, 2, ""},
    {Op::Xor, "xor", Elementwise, 2, "", kCommutative},
    {Op::Recip, "recip", Elementwise, 1, ""},
    {Op::Where, "where", Elementwise, 3, ""},
    {Op::Bitcast, "bitcast", Elementwise, 1, "dtype"},
    {Op::Detach, "detach", Elementwise, 1, ""},
    {Op::Exp2, "exp2", Elementwise, 1, ""},
    {Op::Log2, "log2", Elementwise, 1, ""},
    {Op::Sqrt, "sqrt", Elementwise, 1, ""},
    {Op::Sin, "sin", Elementwise, 1, ""},
    {Op::Div, "div", Elementwise, 2, ""},
    {Op::Mod, "mod", Elementwise, 2, ""},
    {Op::Shl, "shl", Elementwise, 2, ""},
    {Op::Cast, "cast", Elementwise, 1, "dtype"},
    {Op::FloorDiv, "div", Elementwise, 2, ""},
    {Op::FloorMod, "mod", Elementwise, 2, ""},
    {Op::MaskedShl, "shl", Elementwise, 2, ""},
    {Op::ClampedCast, "cast", Elementwise, 1, "dtype"},
    {Op::Stack, "stack", Other, kMany, ""},
    {Op::Index, "index", Other, kMany, ""},
    {Op::Buffer, "buffer", Memory, 1, "dtype slot data url sha256"},
    {Op::Alloc, "alloc", Memory, 1, "dtype"},
    {Op::View, "shrink", Memory, kMany, "shape"},
    {Op::Load, "load", Other, 1, ""},
    {Op::Store, "store", Effect, 2, ""},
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
    {Op::Neg, "neg", Sugar, 1, ""},
    {Op::Sub, "sub", Sugar, 2, ""},
    {Op::Fdiv, "fdiv", Sugar, 2, ""},
    {Op::Relu, "relu", Sugar, 1, ""},
    {Op::Exp, "exp", Sugar, 1, ""},
    {Op::Log, "log", Sugar, 1, ""},
    {Op::Floor, "floor", Sugar, 1, ""},
    {Op::CmpEq, "cmpeq", Sugar, 2, ""},
    {Op::Matmul, "matmul", Sugar, 2, ""},
    {Op::Gradient, "gradient", Sugar, 2, ""},
    {Op::Read, "", Other, 2, ""},
    {Op::Write, "", Effect, 3, ""},
    {Op::Hold, "", Other, kMany, ""},
});

constexpr bool table_follows_enum() {
  for (size_t i = 0; i < kOps.size(); ++i) {
    if (kOps[i].op != static_cast<Op>(i)) return false;
  }
  return kOps.back().op == Op::Hold;
}
static_assert(table_follows_enum());

}  // namespace

std::span<const OpInfo> all_ops() { return kOps; }

const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

std::string_view spelling(Axis axis) {
  switch (axis) {
    case Axis::Upcast: return "upcast";
    case Axis::Thread: return "thread";
    default: return "loop";
  }
}

Op meaning_in_10_411(Op op) {
  switch (op) {
    case Op::Div: return Op::FloorDiv;
    case Op::Mod: return Op::FloorMod;
    case Op::Shl: return Op::MaskedShl;
    default: return op;
  }
}

}  // namespace uir
