#include "emit/prepare/instructions.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "emit/prepare/plan.h"

namespace uir::emit {
namespace {

using enum Instruction;

// Bool storage whose bytes may be other than 0 and 1: the caller's, and what is copied from that.
std::set<NodeId> find_untrusted_storage(const Plan& plan) {
  std::set<NodeId> untrusted(plan.nest.program.buffers.begin(), plan.nest.program.buffers.end());
  untrusted.insert(plan.constants.storage.begin(), plan.constants.storage.end());
  for_each_statement(plan.body, [&](NodeId id) {
    const Node& node = plan.graph[id];
    if (node.op == Op::Write && !plan.graph[value_of(node)].is_scalar())
      untrusted.insert(storage_of(node));
  });
  return untrusted;
}

uint64_t mix(uint64_t hash, uint64_t more) {
  hash = (hash ^ more) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

class Selector {
 public:
  explicit Selector(const Plan& plan)
      : plan_(plan), graph_(plan.graph), untrusted_(find_untrusted_storage(plan)) {}

  Instructions run() && {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      selected_.push_back(select(id));
      value_numbers_.push_back(value_number(id));
    }
    return std::move(selected_);
  }

 private:
  Instruction select(NodeId id) const {
    const Node& node = graph_[id];
    // clang-format off
    switch (node.op) {
      case Op::Const: return Constant;
      case Op::Range: return Counter;
      case Op::Read: return load(node);
      case Op::Stack: return table(node);
      case Op::Index: return plan_.bounds.may_fail(id) ? CheckedPick : Pick;
      case Op::Detach: case Op::Hold: return Copy;
      case Op::Where: return Choose;
      case Op::Cast: case Op::ClampedCast: return conversion(node);
      case Op::Bitcast: return reinterpretation(node);
      case Op::Add: return by_dtype(node, Or, sum(node), real_sum(id));
      case Op::Mul: return by_dtype(node, And, product(id), real_product(id));
      case Op::Max: return by_dtype(node, Or, IntegerMax, real_maximum(node));
      case Op::CmpLt: return by_dtype(node, BoolLess, integer_less(id), Less);
      case Op::Xor: return exclusive_or(node);
      case Op::Div: return quotient(node);
      case Op::Mod: return may_trap(node) ? CheckedRemainder : Remainder;
      case Op::FloorDiv: return floors_as_c_truncates(node) ? Divide : FloorDivide;
      case Op::FloorMod: return floors_as_c_truncates(node) ? Remainder : FloorRemainder;
      case Op::Shl: case Op::MaskedShl: return shift(node);
      case Op::Recip: return Reciprocal;
      case UIR_RECIPE_OPS: return Math;

      case Op::Write: case Op::Buffer: case Op::Alloc: case Op::Param: case Op::Assert:
      // The passes before have replaced these.
      case Op::Call: case Op::View: case Op::Load: case Op::Store: case Op::Mma: case Op::After:
      case Op::End:
      case Op::Expand: case Op::Reshape: case Op::Permute: case Op::Pad: case Op::Window:
      case Op::Reduce: case Op::Stage: case UIR_SUGAR_OPS: break;
    }
    // clang-format on
    return None;
  }

  const Node& operand(const Node& node, size_t i) const { return graph_[node.operands[i]]; }
  Interval left(const Node& node) const { return plan_.bounds.of(node.operands[0]); }
  Interval right(const Node& node) const { return plan_.bounds.of(node.operands[1]); }

  // By the dtype of the first operand.
  Instruction by_dtype(const Node& node, Instruction on_bool, Instruction on_i32,
                       Instruction on_f32) const {
    switch (operand(node, 0).dtype) {
      case DType::Bool: return on_bool;
      case DType::I8:
      case DType::I32: return on_i32;
      case DType::F32: return on_f32;
      case DType::Void: break;
    }
    return None;
  }

  Instruction load(const Node& read) const {
    const bool is_doubtful = read.dtype == DType::Bool && untrusted_.contains(storage_of(read));
    return is_doubtful ? LoadBool : Load;
  }

  Instruction table(const Node& stack) const {
    const auto is_constant = [&](NodeId id) { return graph_[id].op == Op::Const; };
    return std::ranges::all_of(stack.operands, is_constant) ? ConstantTable : Table;
  }

  Instruction conversion(const Node& cast) const {
    if (operand(cast, 0).dtype == cast.dtype) return Copy;
    switch (cast.dtype) {
      case DType::Bool: return NotZero;
      case DType::I32: return by_dtype(cast, Convert, Convert, Truncate);
      case DType::I8:
      case DType::F32: return Convert;
      case DType::Void: break;
    }
    return None;
  }

  Instruction reinterpretation(const Node& cast) const {
    return operand(cast, 0).dtype == cast.dtype ? Copy : by_dtype(cast, None, FromBits, BitsOf);
  }

  Instruction sum(const Node& add) const {
    return (left(add) + right(add)).fits_i32() ? Add : WrappingAdd;
  }

  Instruction real_sum(NodeId add) const {
    const auto fused = plan_.multiply_adds.find(add);
    if (fused == plan_.multiply_adds.end()) return Add;
    return fused->second.subtracts ? FusedSubtract : FusedAdd;
  }

  Instruction real_product(NodeId mul) const {
    if (is_negation(graph_, mul)) return Negate;
    return plan_.target.fuses_unasked ? RoundedMultiply : Multiply;
  }

  Instruction product(NodeId mul) const {
    if (!(left(graph_[mul]) * right(graph_[mul])).fits_i32()) return WrappingMultiply;
    return is_negation(graph_, mul) ? Negate : Multiply;
  }

  // Against most constants one comparison is enough, since only the other side can be a NaN.
  Instruction real_maximum(const Node& max) const {
    const Node& least = operand(max, 1);
    const bool is_easy = least.op == Op::Const && !std::isnan(least.value().as_f32()) &&
                         least.value() != Scalar::of(-0.0F);
    return is_easy ? AtLeast : RealMax;
  }

  bool may_trap(const Node& node) const {
    return right(node).contains(0) || (left(node).contains(INT32_MIN) && right(node).contains(-1));
  }

  Instruction quotient(const Node& div) const {
    if (!may_trap(div)) return Divide;
    return right(div).hi == 0 ? CheckedDivideByNegative : CheckedDivide;
  }

  bool floors_as_c_truncates(const Node& node) const {
    return left(node).lo >= 0 && right(node).lo > 0;
  }

  Instruction shift(const Node& shl) const {
    const bool fits = left(shl).lo >= 0 && right(shl).within({0, 31}) &&
                      (left(shl).hi << right(shl).hi) <= INT32_MAX;
    return fits ? Shift : WrappingShift;
  }

  // C compilers warn about a comparison whose answer they can see, unless it is inside a helper.
  Instruction integer_less(NodeId id) const {
    const NodeIds sides = graph_[id].operands;
    const bool are_alike = value_numbers_[sides[0]] == value_numbers_[sides[1]];
    return are_alike || plan_.bounds.of(id).is_fixed() ? QuietLess : Less;
  }

  // They also take `2 ^ 8` and `10 ^ 3` for attempts at a power.
  Instruction exclusive_or(const Node& node) const {
    return left(node) == Interval::of(2) || left(node) == Interval::of(10) ? QuietXor : Xor;
  }

  // Equal for expressions that a C compiler would see as the same, such as two reads of one place.
  uint64_t value_number(NodeId id) const {
    const Node& node = graph_[id];
    if (selected_[id] == Copy) return value_numbers_[node.operands[0]];
    if (node.op == Op::Read && plan_.timeline.time_of(id) != kNever) {
      uint64_t terms = plan_.offset(id).constant;
      for (const Linear::Term& term : plan_.offset(id).terms)
        terms += mix(value_numbers_[term.atom], term.scale);
      return mix(value_numbers_[storage_of(node)], terms);
    }
    if (node.operands.empty() || node.op == Op::Range) return mix(1, id);
    uint64_t operands = 0;
    for (NodeId x : node.operands)
      operands = value_numbers_[x] + (is_commutative(node.op) ? operands : mix(operands, 1));
    return mix(operands, static_cast<uint64_t>(selected_[id]));
  }

  const Plan& plan_;
  const Graph& graph_;
  std::set<NodeId> untrusted_;
  Instructions selected_;
  std::vector<uint64_t> value_numbers_;
};

}  // namespace

InstructionRow row_of(Instruction instruction) {
  constexpr std::string_view kWraps = "it may wrap";
  constexpr std::string_view kTraps = "its divisor may be 0 or -1";
  constexpr std::string_view kFloors = "its operands may not be positive";
  switch (instruction) {
    case None:
    case Constant:
    case Counter: break;
    case Load: return {Form::Load};
    case LoadBool: return {Form::Load, "uir_truth", "", "a byte may be neither 0 nor 1"};
    case Table:
    case ConstantTable: return {Form::Table};
    case Pick: return {Form::Pick};
    case CheckedPick: return {Form::Pick, "uir_within", "", "its index may be out of range"};
    case Copy: return {Form::Copy};
    case Choose: return {Form::Choose};
    case NotZero: return {Form::NotZero};
    case Convert: return {Form::Convert};
    case Truncate: return {Form::Call, "uir_truncate", "uir_vtruncate", "it may not fit an i32"};
    case BitsOf: return {Form::Call, "uir_bitcast", "uir_vbitcast"};
    case FromBits: return {Form::Call, "uir_as_real", "uir_vas_real"};
    case Add: return {Form::Infix, "+", "+"};
    case Multiply: return {Form::Infix, "*", "*"};
    case Negate: return {Form::Negate};
    case Divide: return {Form::Infix, "/", "/"};
    case Remainder: return {Form::Infix, "%", "%"};
    case Shift: return {Form::Infix, "<<", "<<"};
    case Xor: return {Form::Infix, "^", "^"};
    case Less: return {Form::Infix, "<", "<"};
    case IntegerMax: return {Form::Call, "uir_max", "uir_vmax"};
    case WrappingAdd: return {Form::Call, "uir_add", "uir_vadd", kWraps};
    case WrappingMultiply: return {Form::Call, "uir_mul", "uir_vmul", kWraps};
    case WrappingShift: return {Form::Call, "uir_shl", "uir_vshl", kWraps};
    case CheckedDivide: return {Form::Call, "uir_div", "", kTraps};
    case CheckedDivideByNegative: return {Form::Call, "uir_div_by_negative", "", kTraps};
    case CheckedRemainder: return {Form::Call, "uir_mod", "", kTraps};
    case FloorDivide: return {Form::Call, "uir_floor_div", "", kFloors};
    case FloorRemainder: return {Form::Call, "uir_floor_mod", "", kFloors};
    case QuietXor: return {Form::Call, "uir_xor", "uir_vxor"};
    case QuietLess: return {Form::Call, "uir_less", "uir_vless"};
    case Or: return {Form::Infix, "||", "|"};
    case And: return {Form::Infix, "&&", "&"};
    case BoolLess: return {Form::Call, "uir_less", "uir_vless_bool"};
    case RoundedMultiply: return {Form::Call, "uir_fmul"};
    case Reciprocal: return {Form::Reciprocal};
    case RealMax: return {Form::Call, "uir_fmax", "uir_vfmax"};
    case AtLeast: return {Form::Call, "uir_fmax", "uir_vat_least"};
    case FusedAdd:
    case FusedSubtract: return {Form::Fused, "uir_fma", "uir_vfma"};
    case Math: return {Form::Math};
  }
  return {Form::Leaf};
}

Instructions select_instructions(const Plan& plan) { return Selector(plan).run(); }

bool is_negation(const Graph& graph, NodeId id) {
  if (graph[id].op != Op::Mul) return false;
  const Node& factor = graph[graph[id].operands[1]];
  return factor.op == Op::Const &&
         (factor.value() == Scalar::of(-1) || factor.value() == Scalar::of(-1.0F));
}

}  // namespace uir::emit
