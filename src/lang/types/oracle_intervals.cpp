#include "lang/types/oracle_intervals.h"

#include "ir/evaluate.h"

namespace uir {
namespace {

using scalar_ops::floor_div;
using scalar_ops::floor_mod;

constexpr Interval kEitherBool{0, 1};

Interval counter(Interval trips) { return {0, std::max<int64_t>(trips.hi - 1, 0)}; }

Interval truncated_quotient(Interval a, Interval b) {
  if (b.contains(0)) return Interval::all();
  return over_corners(a, b, [](int64_t x, int64_t y) { return x / y; });
}

Interval truncated_remainder(Interval a, std::optional<int64_t> divisor) {
  if (!divisor || *divisor <= 0) return Interval::all();
  if (a.lo >= 0) return {0, std::min(*divisor - 1, a.hi)};
  return {1 - *divisor, *divisor - 1};
}

Interval floored_quotient(Interval a, Interval b) {
  if (!b.is_fixed()) return Interval::all();
  return b.lo == 0 ? Interval::of(-1) : over_corners(a, b, floor_div);
}

Interval floored_remainder(Interval a, Interval b) {
  if (!b.is_fixed()) return Interval::all();
  if (b.lo == 0) return a;
  if (floor_div(a.lo, b.lo) == floor_div(a.hi, b.lo)) return over_corners(a, b, floor_mod);
  return b.lo > 0 ? Interval{0, b.lo - 1} : Interval{b.lo + 1, 0};
}

Interval masked_shift(Interval a, Interval counts) {
  const auto by = [&](int64_t count) { return a * Interval::of(int64_t{1} << (count & 31)); };
  Interval result = by(counts.lo);
  for (int64_t count = counts.lo; count <= std::min(counts.hi, counts.lo + 31); ++count) {
    result = hull(result, by(count));
  }
  return result;
}

Interval less_than(Interval a, Interval b) {
  if (a.hi < b.lo) return Interval::of(1);
  return a.lo >= b.hi ? Interval::of(0) : kEitherBool;
}

Interval fitted(Interval exact, DType dtype) {
  if (dtype == DType::I32) return exact.wrapped();
  if (dtype == DType::I8) return exact.wrapped(kAnyI8);
  if (dtype != DType::Bool) return Interval::all();
  if (exact == Interval::of(0)) return exact;
  return exact.contains(0) ? kEitherBool : Interval::of(1);
}

}  // namespace

Interval OracleIntervals::of(NodeId id) {
  while (known_.size() <= id) {
    const auto next = static_cast<NodeId>(known_.size());
    const Node& node = graph_[next];
    if (node.op == Op::Stack) stack_hulls_[next] = hull_of(node.operands);
    const Interval exact = dialect_ == Dialect::Classic ? in_classic(node) : in_10_411(node);
    known_.push_back(fitted(exact, node.dtype));
  }
  return known_[id];
}

Interval OracleIntervals::hull_of(NodeIds ids) const {
  Interval result = known_[ids.front()];
  for (NodeId id : ids) result = hull(result, known_[id]);
  return result;
}

Interval OracleIntervals::in_classic(const Node& node) const {
  if (node.op == Op::Const) return Interval::of(node.value().as_i32());
  if (node.dtype != DType::I32 && node.dtype != DType::I8) return Interval::all();
  switch (node.op) {
    case Op::Add: return operand(node, 0) + operand(node, 1);
    case Op::Mul: return operand(node, 0) * operand(node, 1);
    case Op::Max: return max(operand(node, 0), operand(node, 1));
    case Op::Div: return truncated_quotient(operand(node, 0), operand(node, 1));
    case Op::Mod:
      return truncated_remainder(operand(node, 0), graph_.integer_value(node.operands[1]));
    case Op::Cast:
      if (node.dtype == DType::I8 || graph_[node.operands[0]].dtype == DType::I8)
        return operand(node, 0);
      return graph_[node.operands[0]].dtype == DType::Bool ? kEitherBool : Interval::all();
    case Op::Range: return counter(operand(node, 0));
    case Op::Where: return hull_of(node.operands.subspan(1));
    case Op::Index: {
      const auto stack = stack_hulls_.find(node.operands[0]);
      return stack == stack_hulls_.end() ? Interval::all() : stack->second;
    }
    default: return Interval::all();  // the oracle knows no more
  }
}

Interval OracleIntervals::in_10_411(const Node& node) const {
  switch (node.op) {
    case Op::Const: return Interval::of(node.value().as_i32());
    case Op::Param: return node.operands.empty() ? Interval::all() : hull_of(node.operands);
    case Op::Stack: return hull_of(node.operands);
    case Op::Call:
    case Op::Index:
    case Op::Cast: return operand(node, 0);
    case Op::Add: return operand(node, 0) + operand(node, 1);
    case Op::Mul: return operand(node, 0) * operand(node, 1);
    case Op::Max: return max(operand(node, 0), operand(node, 1));
    // Passes write Div and Mod where the dialects agree. The text will say `div` and `mod`.
    case Op::Div:
    case Op::FloorDiv: return floored_quotient(operand(node, 0), operand(node, 1));
    case Op::Mod:
    case Op::FloorMod: return floored_remainder(operand(node, 0), operand(node, 1));
    case Op::Shl:
    case Op::MaskedShl: return masked_shift(operand(node, 0), operand(node, 1));
    case Op::Xor:
      if (!operand(node, 0).is_fixed() || !operand(node, 1).is_fixed()) return Interval::all();
      return Interval::of(operand(node, 0).lo ^ operand(node, 1).lo);
    case Op::CmpLt: return less_than(operand(node, 0), operand(node, 1));
    case Op::Where:
      if (!operand(node, 0).is_fixed()) return hull_of(node.operands.subspan(1));
      return operand(node, operand(node, 0).lo != 0 ? 1 : 2);
    case Op::Range: return counter(operand(node, 0));
    default: return Interval::all();  // the oracle knows no more
  }
}

}  // namespace uir
