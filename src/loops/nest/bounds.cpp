#include "loops/nest/bounds.h"

#include <array>
#include <bit>
#include <functional>

#include "ir/evaluate.h"

namespace uir {
namespace {

constexpr Interval kEitherBool{0, 1};
constexpr Interval kShiftCounts{0, 31};

// Division is monotonic on each side of a zero divisor.
template <typename Divide>
Interval quotient(Interval a, Interval b, Divide divide) {
  const Interval negative{b.lo, std::min<int64_t>(b.hi, -1)};
  const Interval positive{std::max<int64_t>(b.lo, 1), b.hi};
  if (b.lo >= 0) return b.hi == 0 ? Interval::all() : over_corners(a, positive, divide);
  if (b.hi <= 0) return over_corners(a, negative, divide);
  return hull(over_corners(a, negative, divide), over_corners(a, positive, divide));
}

// While the quotient stays the same, a remainder just follows its dividend.
std::optional<Interval> remainder_in_one_period(Interval a, Interval b, Interval quotients) {
  if (!b.is_fixed() || b.lo == 0 || !quotients.is_fixed()) return std::nullopt;
  return a + Interval::of(-quotients.lo * b.lo);
}

Interval truncated_remainder(Interval a, Interval b) {
  if (const auto exact = remainder_in_one_period(a, b, quotient(a, b, std::divides<int64_t>()))) {
    return *exact;
  }
  const int64_t largest = std::max<int64_t>({-b.lo, b.hi, 1}) - 1;
  return {std::clamp<int64_t>(a.lo, -largest, 0), std::clamp<int64_t>(a.hi, 0, largest)};
}

Interval floored_remainder(Interval a, Interval b) {
  if (const auto exact = remainder_in_one_period(a, b, quotient(a, b, scalar_ops::floor_div))) {
    return *exact;
  }
  Interval result{std::min<int64_t>(b.lo + 1, 0), std::max<int64_t>(b.hi - 1, 0)};
  if (a.lo >= 0 && b.lo >= 0) result.hi = std::min(result.hi, a.hi);
  return b.contains(0) ? hull(result, a) : result;
}

Interval shifted(Interval a, Interval counts) {
  if (!counts.within(kShiftCounts)) counts = kShiftCounts;
  return a * Interval{int64_t{1} << counts.lo, int64_t{1} << counts.hi};
}

// Xor changes no bit above the highest that either side uses.
Interval exclusive_or(Interval a, Interval b) {
  const Interval both = hull(a, b);
  const auto largest = static_cast<uint64_t>(std::max(both.hi, ~both.lo));
  const int64_t mask = (int64_t{1} << std::bit_width(largest)) - 1;
  return {both.lo < 0 ? ~mask : 0, mask};
}

Interval exact_bounds(Op op, Interval a, Interval b, Interval c) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Mul: return a * b;
    case Op::Max: return max(a, b);
    case Op::Xor:
      return a.is_fixed() && b.is_fixed() ? Interval::of(a.lo ^ b.lo) : exclusive_or(a, b);
    case Op::CmpLt: return {a.hi < b.lo ? 1 : 0, a.lo < b.hi ? 1 : 0};
    case Op::Div: return quotient(a, b, std::divides<int64_t>());
    case Op::FloorDiv: {
      const Interval result = quotient(a, b, scalar_ops::floor_div);
      return b.contains(0) ? hull(result, Interval::of(-1)) : result;
    }
    case Op::Mod: return truncated_remainder(a, b);
    case Op::FloorMod: return floored_remainder(a, b);
    case Op::Shl:
    case Op::MaskedShl: return shifted(a, b);
    case Op::Where: return a.is_fixed() ? (a.lo != 0 ? b : c) : hull(b, c);
    case Op::Cast:
    case Op::Bitcast:
    case Op::Detach: return a;
    default: return Interval::all();  // true of any op
  }
}

Interval fitted(Interval exact, DType dtype) {
  if (dtype == DType::I8) {
    return exact.is_fixed() ? Interval::of(static_cast<int8_t>(exact.lo)) : exact.wrapped(kAnyI8);
  }
  if (dtype != DType::Bool) return dtype == DType::I32 ? exact.wrapped() : Interval::all();
  if (exact == Interval::of(0)) return exact;
  return exact.contains(0) ? kEitherBool : Interval::of(1);
}

}  // namespace

Interval bounds_of_op(Op op, DType dtype, Interval a, Interval b, Interval c) {
  return fitted(exact_bounds(op, a, b, c), dtype);
}

Interval Bounds::of(NodeId id) {
  while (known_.size() <= id) {
    const Node& node = graph_[static_cast<NodeId>(known_.size())];
    known_.push_back(fitted(derive(node), node.dtype));
  }
  return known_[id];
}

Interval Bounds::derive(const Node& node) const {
  std::array<Interval, 3> first;
  for (size_t i = 0; i < std::min(first.size(), node.operands.size()); ++i) {
    first[i] = known_[node.operands[i]];
  }
  if (node.op == Op::Where) return narrowed_choice(node);
  if (node.op == Op::Mul && node.operands[0] == node.operands[1]) {
    return max(first[0] * first[0], Interval::of(0));
  }
  if (is_elementwise(node.op)) return exact_bounds(node.op, first[0], first[1], first[2]);
  switch (node.op) {
    case Op::Const: return Interval::of(node.value().as_i32());
    case Op::Param: return hull(first[0], first[1]);
    case Op::Range: return {0, std::max<int64_t>(first[0].hi - 1, 0)};
    case Op::Pad: return hull(first[0], Interval::of(0));
    case Op::Reduce: return node.fold() == Op::Max ? first[0] : Interval::all();
    case Op::Stack:
      for (NodeId element : node.operands) first[0] = hull(first[0], known_[element]);
      return first[0];
    case Op::Index:
    case Op::Stage:
    case Op::Hold: return first[0];
    default: return is_movement(node.op) ? first[0] : Interval::all();  // true of any op
  }
}

// An arm of `where (x < y)` that is x or y itself is taken only on its side of the comparison. This
// is how a minimum or a clamp is written.
Interval Bounds::narrowed_choice(const Node& where) const {
  const Interval test = known_[where.operands[0]];
  Interval then = known_[where.operands[1]];
  Interval otherwise = known_[where.operands[2]];
  const Node& less = graph_[where.operands[0]];
  if (less.op == Op::CmpLt && where.dtype == DType::I32 && !test.is_fixed()) {
    const NodeId x = less.operands[0];
    const NodeId y = less.operands[1];
    if (where.operands[1] == x) then.hi = std::min(then.hi, known_[y].hi - 1);
    if (where.operands[1] == y) then.lo = std::max(then.lo, known_[x].lo + 1);
    if (where.operands[2] == x) otherwise.lo = std::max(otherwise.lo, known_[y].lo);
    if (where.operands[2] == y) otherwise.hi = std::min(otherwise.hi, known_[x].hi);
  }
  return exact_bounds(Op::Where, test, then, otherwise);
}

bool Bounds::may_fail(NodeId id) {
  const Node& node = graph_[id];
  switch (node.op) {
    case Op::Div:
    case Op::Mod: return of(node.operands[1]).contains(0);
    case Op::Shl: return !of(node.operands[1]).within(kShiftCounts);
    case Op::Cast: return node.dtype == DType::I32 && graph_[node.operands[0]].dtype == DType::F32;
    case Op::Index:
      for (size_t i = 1; i < node.operands.size(); ++i) {
        if (!of(node.operands[i]).within({0, graph_[node.operands[0]].shape[i - 1] - 1}))
          return true;
      }
      return false;
    // clang-format off
    case Op::Add: case Op::Mul: case Op::Max: case Op::CmpLt: case Op::Xor: case Op::Recip:
    case Op::Where: case Op::Bitcast: case Op::Detach: case Op::FloorDiv: case Op::FloorMod:
    case Op::MaskedShl: case Op::ClampedCast: case Op::Const: case Op::Param: case Op::Call:
    case Op::Assert: case Op::Stack: case Op::Expand: case Op::Reshape: case Op::Permute:
    case Op::Pad: case Op::Window: case Op::Reduce: case Op::Stage:
    case UIR_RECIPE_OPS: case UIR_MEMORY_AND_LOOP_OPS: case UIR_SUGAR_OPS: break;
      // clang-format on
  }
  return false;
}

}  // namespace uir
