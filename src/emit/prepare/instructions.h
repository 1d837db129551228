// Instruction selection: which C operator or helper function computes each value.
//
// C's own operator is chosen wherever the intervals prove that it has the op's meaning. Elsewhere a
// helper guards it, so that no contents of the buffers make the C undefined. That includes what the
// language calls a runtime error. There a helper acts as if its operand had been a legal one from
// the same interval, so all that was proved from intervals, such as every offset, still holds.
#pragma once

#include <string_view>
#include <vector>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

// clang-format off
enum class Instruction : uint8_t {
  None,  // not a value that a nest computes
  Constant, Counter, Load, LoadBool, Table, ConstantTable, Pick, CheckedPick,
  Copy, Choose, NotZero, Convert, Truncate, BitsOf, FromBits,
  Add, Multiply, Negate, Divide, Remainder, Shift, Xor, Less, IntegerMax,
  WrappingAdd, WrappingMultiply, WrappingShift, CheckedDivide, CheckedDivideByNegative,
  CheckedRemainder, FloorDivide, FloorRemainder, QuietXor, QuietLess,
  Or, And, BoolLess,
  RoundedMultiply, Reciprocal, RealMax, AtLeast, FusedAdd, FusedSubtract, Math,
};

// The shape of an instruction's text.
enum class Form : uint8_t {
  Leaf, Load, Table, Pick,
  Copy, Infix, Call, Negate, Reciprocal, Choose, NotZero, Convert, Fused, Math,
};
// clang-format on

struct InstructionRow {
  Form form;
  // The operator or the helper, where the form has one.
  std::string_view scalar;
  std::string_view vector;
  std::string_view hazard;  // what it guards against, if anything

  bool has_vector_form() const {
    return form != Form::Table && form != Form::Pick && (form != Form::Call || !vector.empty());
  }
};
InstructionRow row_of(Instruction instruction);

using Instructions = std::vector<Instruction>;  // by node

Instructions select_instructions(const Plan& plan);
// Whether it is `mul X -1`.
bool is_negation(const Graph& graph, NodeId id);

}  // namespace uir::emit
