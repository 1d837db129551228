#include "loops/rangeify/positions.h"

#include "ir/evaluate.h"

namespace uir {

void Positions::begin_attempt() {
  first_of_attempt_ = graph_.size();
  wanted_.reset();
  overflows_ = false;
}

Positions::Located Positions::in_source(const Layout& layout, Linear position) {
  Located located{Linear::of(layout.start)};
  for (size_t i = layout.axes.size(); i-- > 0;) {
    const Layout::Axis& axis = layout.axes[i];
    Division division = i == 0 ? Division{{}, position} : divide(position, axis.extent);
    located.position =
        located.position + unpadded(axis, division.remainder, located.inside) * axis.stride;
    position = std::move(division.quotient);
  }
  for (const Layout::Shift& shift : layout.shifts) {
    const Linear amount = linear_form(graph_, scalar_(shift.amount));
    located.position = located.position + clamped(amount, shift.last) * shift.stride;
  }
  return located;
}

// value = quotient * divisor + remainder, where the remainder's least value is below the divisor.
// Terms that are multiples of it go to the quotient. With `splits_scales`, so does all of any other
// term that can: 59 l is 58 l + l, which is how a window is made of an expand and a reshape.
Positions::Division Positions::apart(const Linear& value, int64_t divisor, bool splits_scales) {
  Division result{{}, Linear::of(value.constant)};
  for (const auto& [atom, scale] : value.terms) {
    const int64_t whole = splits_scales || scale % divisor == 0 ? scale / divisor : 0;
    if (whole != 0) result.quotient.terms.push_back({atom, whole});
    if (scale != whole * divisor) result.remainder.terms.push_back({atom, scale - whole * divisor});
  }
  const int64_t whole = scalar_ops::floor_div(bounds_of(result.remainder, bounds_).lo, divisor);
  return {result.quotient + Linear::of(whole), result.remainder - Linear::of(whole * divisor)};
}

// If a remainder stays below the divisor, nothing is left to divide. A dividend is never negative,
// so the dialects agree.
Positions::Division Positions::divide(const Linear& value, int64_t divisor) {
  const Division result = apart(value, divisor, false);
  const int64_t most = bounds_of(result.remainder, bounds_).hi;
  if (most < divisor) return result;
  if (Division split = apart(value, divisor, true);
      bounds_of(split.remainder, bounds_).hi < divisor)
    return split;
  ++divisions_;
  overflows_ |= most > INT32_MAX;
  want_split(result.remainder, divisor);
  const NodeId dividend = build(graph_, result.remainder);
  const NodeId by = graph_.integer(divisor);
  const NodeId quotient = graph_.apply(Op::Div, {dividend, by});
  return {result.quotient + Linear::atom(quotient),
          Linear::atom(graph_.apply(Op::Mod, {dividend, by}))};
}

void Positions::want_split(const Linear& value, int64_t divisor) {
  for (const Linear::Term& term : value.terms) {
    if (wanted_ || term.atom < first_of_attempt_ || graph_[term.atom].op != Op::Range) continue;
    if (term.scale <= 0 || divisor % term.scale != 0) continue;
    const int64_t trips = bounds_.of(term.atom).hi + 1;
    const int64_t inner = divisor / term.scale;
    if (inner > 1 && inner < trips && trips % inner == 0) wanted_ = {term.atom, inner};
  }
}

// Under the zeros, some real element is computed and thrown away. So no read leaves its buffer, and
// no op sees an operand that the program did not give it.
Linear Positions::unpadded(const Layout::Axis& axis, const Linear& coordinate, NodeId& inside) {
  if (axis.before == 0 && axis.after == 0) return coordinate;
  const int64_t past_last = axis.extent - axis.after;
  const Interval reach = bounds_of(coordinate, bounds_);
  const NodeId at = build(graph_, coordinate);
  const auto require_less = [&](NodeId a, NodeId b) {
    const NodeId holds = graph_.apply(Op::CmpLt, {a, b});
    const NodeId no = graph_.constant(Scalar::of(false));
    inside = inside == kNoNode ? holds : graph_.apply(Op::Where, {inside, holds, no});
  };
  if (axis.before > 0 && reach.lo < axis.before) require_less(graph_.integer(axis.before - 1), at);
  if (axis.after > 0 && reach.hi >= past_last) require_less(at, graph_.integer(past_last));
  return clamped(coordinate - Linear::of(axis.before), past_last - axis.before - 1);
}

Linear Positions::clamped(const Linear& value, int64_t last) {
  const Interval reach = bounds_of(value, bounds_).wrapped();
  if (reach.within({0, last})) return value;
  if (last == 0 || reach.hi <= 0 || reach.lo >= last)
    return Linear::of(reach.lo >= last ? last : 0);
  NodeId result = build(graph_, value);
  if (reach.lo < 0) result = graph_.apply(Op::Max, {result, graph_.integer(0)});
  if (reach.hi > last) result = graph_.apply(Op::Mod, {result, graph_.integer(last + 1)});
  return Linear::atom(result);
}

}  // namespace uir
