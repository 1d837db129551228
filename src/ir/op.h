// Every op and axis, and the one table that describes them.
//
// What is an algorithm, such as an op's value or derivative, is a switch in its pass. Those have no
// `default:`, so a new op, axis or dtype fails the build until each pass has an answer for it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "ir/scalar.h"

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
  Buffer, Alloc, View, Load, Store, Mma, After, Range, End,
  Expand, Reshape, Permute, Pad, Window, Reduce, Stage,
  // Sugar is only ever in text. Checking expands it.
  Neg, Sub, Fdiv, Relu, Exp, Log, Floor, CmpEq, Matmul, Gradient,
  // These have no spelling. Read and Write are a nest's load and store (loops/nest/nest.h).
  // `Hold x y...` is x, computed only where and when every y is.
  Read, Write, Hold,
};

// The ops in groups, for a switch that treats a whole group alike: `case UIR_SUGAR_OPS:`.
#define UIR_ELEMENTWISE_OPS \
  Op::Add: case Op::Mul: case Op::Max: case Op::CmpLt: case Op::Xor: case Op::Recip: \
  case Op::Where: case Op::Bitcast: case Op::Detach: case Op::Div: case Op::Mod: case Op::Shl: \
  case Op::Cast: case Op::FloorDiv: case Op::FloorMod: case Op::MaskedShl: case Op::ClampedCast: \
  case UIR_RECIPE_OPS
#define UIR_RECIPE_OPS Op::Exp2: case Op::Log2: case Op::Sqrt: case Op::Sin
#define UIR_SUGAR_OPS \
  Op::Neg: case Op::Sub: case Op::Fdiv: case Op::Relu: case Op::Exp: case Op::Log: \
  case Op::Floor: case Op::CmpEq: case Op::Matmul: case Op::Gradient
#define UIR_MEMORY_AND_LOOP_OPS \
  Op::Buffer: case Op::Alloc: case Op::View: case Op::Load: case Op::Store: case Op::After: \
  case Op::Mma: case Op::Range: case Op::End: case Op::Read: case Op::Write: case Op::Hold
#define UIR_STRUCTURAL_OPS \
  Op::Const: case Op::Param: case Op::Call: case Op::Assert: case Op::Stack: case Op::Index: \
  case Op::Expand: case Op::Reshape: case Op::Permute: case Op::Pad: case Op::Window: \
  case Op::Reduce: case Op::Stage: case UIR_MEMORY_AND_LOOP_OPS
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

// A range's attribute. Mma is only in nests, where it marks an mma's loops (loops/nest/mma.h).
enum class Axis : uint8_t { Loop, Upcast, Thread, Global, Local, Warp, Device, Mma };

constexpr int64_t kMaxUpcastTrips = 32;
constexpr int64_t kMostThreads = 1024;  // of a block
constexpr int64_t kWarpThreads = 32;
constexpr int64_t kTileSide = 16;  // of an mma's operands

struct AxisInfo {
  std::string_view spelling;
  int64_t most_trips = 0;  // if the count has to be a literal
};

constexpr AxisInfo info(Axis axis) {
  switch (axis) {
    case Axis::Loop: return {"loop"};
    case Axis::Upcast: return {"upcast", kMaxUpcastTrips};
    case Axis::Thread: return {"thread"};
    case Axis::Global: return {"global"};
    case Axis::Local: return {"local", kMostThreads};
    case Axis::Warp: return {"warp", kMostThreads / kWarpThreads};
    case Axis::Device: return {"device", 16};
    case Axis::Mma: return {"mma"};
  }
  return {};
}
constexpr std::string_view spelling(Axis axis) { return info(axis).spelling; }

// Those that a range can have in text.
inline constexpr std::array kAxes{Axis::Loop,  Axis::Upcast, Axis::Thread, Axis::Global,
                                  Axis::Local, Axis::Warp,   Axis::Device};
static_assert(static_cast<Axis>(kAxes.size()) == Axis::Mma, "an axis is not listed");

constexpr bool is_gpu_axis(Axis axis) { return axis >= Axis::Global; }
// A global loop is a kernel, and these are its phases.
constexpr bool is_phase(Axis axis) { return axis == Axis::Local || axis == Axis::Warp; }
// Whether an alloc that only such a loop uses is zeros on each of its trips.
constexpr bool owns_allocs(Axis axis) { return axis == Axis::Thread || axis == Axis::Global; }

struct OpInfo {
  static constexpr int kMany = -1;
  enum Trait : uint8_t {
    kCommutative = 1,
    kLogical = 2,  // in 10-411 it takes bools too
    kRecipe = 4,   // a function of one f32, written in recipes.inc
  };

  Op op;
  std::string_view spelling;  // shared by ops that differ by dialect or by operand
  OpClass op_class;
  int arity;                    // operands as classic writes them
  std::string_view attributes;  // the keys that classic gives it, in canonical order
  DTypes takes = 0;             // what its last operand may be, if it works element by element
  int traits = 0;
};

std::span<const OpInfo> all_ops();
const OpInfo& info(Op op);
inline std::string_view spelling(Op op) { return info(op).spelling; }
DTypes dtypes_taken(Op op, Dialect dialect);
// The op that 10-411 means by a classic op's spelling. What a cast means depends on its types too.
Op meaning_in_10_411(Op op);

inline bool is_elementwise(Op op) { return info(op).op_class == OpClass::Elementwise; }
inline bool is_movement(Op op) { return info(op).op_class == OpClass::Movement; }
inline bool is_memory(Op op) { return info(op).op_class == OpClass::Memory; }
inline bool is_effect(Op op) { return info(op).op_class == OpClass::Effect; }
inline bool is_storage(Op op) { return op == Op::Buffer || op == Op::Alloc; }
// The rules of versions treat an mma as a store into its first operand.
inline bool is_store(Op op) { return op == Op::Store || op == Op::Mma; }
inline bool is_commutative(Op op) { return (info(op).traits & OpInfo::kCommutative) != 0; }
inline bool is_math(Op op) { return (info(op).traits & OpInfo::kRecipe) != 0; }
// About how many simple instructions an elementwise op takes.
inline int cost_of(Op op) { return is_math(op) ? 30 : 1; }

}  // namespace uir
