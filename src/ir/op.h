// Every op, and the one table that describes them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace uir {

enum class Dialect : uint8_t { Classic, Cmu10411 };

// clang-format off
enum class Op : uint8_t {
  Const, Param, Call, Assert,
  Add, Mul, Max, CmpLt, Xor, Recip, Where, Bitcast, Detach, Exp2, Log2, Sqrt, Sin,
  // As classic means them: division truncates, and bad operands are runtime errors. Cast also
  // serves 10-411 for every conversion but f32 to i32.
  Div, Mod, Shl, Cast,
  // As 10-411 means them: division floors, and every operand has a result.
  FloorDiv, FloorMod, MaskedShl, ClampedCast,
  Stack, Index,
  Buffer, Alloc, View, Load, Store, After, Range, End,
  Expand, Reshape, Permute, Pad, Window, Reduce, Stage,
  // Sugar is only ever in text. Checking expands it.
  Neg, Sub, Fdiv, Relu, Exp, Log, Floor, CmpEq, Matmul, Gradient,
  // These have no spelling. Read and Write are a nest's load and store (loops/nest/nest.h).
  // `Hold x y...` is x, computed only where and when every y is.
  Read, Write, Hold,
};
// clang-format on

enum class OpClass : uint8_t {
  Leaf,
  Elementwise,
  Movement,  // rearranges a value's elements
  Memory,    // names storage, a version of it or a view of that
  Effect,
  Sugar,
  Other,
};

// A range's attribute.
enum class Axis : uint8_t { Loop, Upcast, Thread };
constexpr int64_t kMaxUpcastTrips = 32;

struct OpInfo {
  static constexpr int kMany = -1;

  Op op;
  std::string_view spelling;  // shared by ops that differ by dialect or by operand
  OpClass op_class;
  int arity;                    // operands as classic writes them
  std::string_view attributes;  // the keys that classic gives it, in canonical order
  bool commutative = false;
};

std::span<const OpInfo> all_ops();
const OpInfo& info(Op op);
inline std::string_view spelling(Op op) { return info(op).spelling; }
std::string_view spelling(Axis axis);
// The op that 10-411 means by a classic op's spelling. What a cast means depends on its types too.
Op meaning_in_10_411(Op op);

inline bool is_elementwise(Op op) { return info(op).op_class == OpClass::Elementwise; }
inline bool is_movement(Op op) { return info(op).op_class == OpClass::Movement; }
inline bool is_memory(Op op) { return info(op).op_class == OpClass::Memory; }
inline bool is_effect(Op op) { return info(op).op_class == OpClass::Effect; }
inline bool is_storage(Op op) { return op == Op::Buffer || op == Op::Alloc; }
inline bool is_math(Op op) { return op >= Op::Exp2 && op <= Op::Sin; }

}  // namespace uir
