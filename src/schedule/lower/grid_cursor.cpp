#include "schedule/lower/grid_cursor.h"

#include <utility>

#include "schedule/lower/grid_plan.h"

namespace uir::tiler {

GridCursor::GridCursor(const Site& site, const Kernel& kernel, const LoopPlan& plan)
    : site_(site),
      kernel_(kernel),
      plan_(plan),
      graph_(site.graph()),
      extents_(extents_of_dims(plan)),
      starts_(plan.dims.size()),
      trips_(plan.loops.size()) {}

Shape GridCursor::trips_from(size_t first) const {
  return tiler::trips_from(plan_, first, extents_);
}

void GridCursor::at_trip(size_t loop, const Piece& piece, const Linear& trip, const Body& body) {
  const size_t dim = plan_.loops[loop].dim;
  const Linear start = starts_[dim];
  const int64_t extent = std::exchange(extents_[dim], piece.extent);
  starts_[dim] = start + trip * plan_.loops[loop].step + Linear::of(piece.skipped);
  trips_[loop] = trip;
  body();
  trips_[loop] = {};
  starts_[dim] = start;
  extents_[dim] = extent;
}

void GridCursor::in_piece(size_t loop, const Piece& piece, const Body& body) {
  site_.builder.loop(
      piece.trips, as_role(plan_.loops[loop].name),
      [&](NodeId counter) { at_trip(loop, piece, linear_form(graph_, counter), body); },
      plan_.loops[loop].axis == Axis::Upcast ? Axis::Upcast : Axis::Loop);
}

void GridCursor::in_loop(size_t loop, const Body& body) {
  for (const Piece& piece : pieces_of(plan_.loops[loop], extents_[plan_.loops[loop].dim]))
    in_piece(loop, piece, body);
}

void GridCursor::in_digits(NodeId counter, const LoopList& loops, std::span<const Piece> pieces,
                           const Body& body) {
  Shape radices;
  for (const Piece& piece : pieces) radices.push_back(piece.trips);
  const Digits digits(graph_, counter, radices);
  const std::function<void(size_t)> enter = [&](size_t n) {
    if (n == loops.size()) return body();
    const Linear trip = [&] {
      const OriginScope scope(graph_, graph_.origin().derived(as_role(plan_.loops[loops[n]].name)));
      return digits[n];
    }();
    at_trip(loops[n], pieces[n], trip, [&] { enter(n + 1); });
  };
  digits_.push_back(digits);
  enter(0);
  digits_.pop_back();
}

Linear GridCursor::position(const LoopList& loops, const Shape& trips) const {
  Linear at;
  for (const size_t loop : loops) at = at * trips[loop] + trips_[loop];
  return at;
}

NodeId GridCursor::offset(Linear at) const {
  for (const Digits& digits : digits_) at = digits.merged(std::move(at));
  return build(graph_, at);
}

NodeId GridCursor::value(NodeId expression, Replacements known) const {
  for (size_t dim = 0; dim < plan_.dims.size(); ++dim) {
    const int64_t trips = plan_.dims[dim].trips;
    known[plan_.dims[dim].counter] =
        trips == 1       ? graph_.integer(0)
        : is_padded(dim) ? graph_.apply(Op::Mod, {offset(starts_[dim]), graph_.integer(trips)})
                         : build(graph_, starts_[dim]);
  }
  return substitute(graph_, kernel_.first_node, expression, known,
                    [&](NodeId storage, const Linear& at) {
                      const OriginScope scope(graph_, graph_.origin().derived());
                      return read(storage, at);
                    });
}

Linear GridCursor::place(NodeId offset) const {
  Linear at = linear_form(graph_, offset);
  for (size_t dim = 0; dim < plan_.dims.size(); ++dim) {
    const NodeId counter = plan_.dims[dim].counter;
    at = at.without(counter) + starts_[dim] * at.scale_of(counter);
  }
  return at;
}

NodeId GridCursor::unless_padding(NodeId inside, NodeId outside) const {
  for (size_t dim = kernel_.kept.size(); dim < plan_.dims.size(); ++dim) {
    if (!is_padded(dim)) continue;
    const NodeId exists =
        graph_.apply(Op::CmpLt, {offset(starts_[dim]), graph_.integer(plan_.dims[dim].trips)});
    inside = graph_.apply(Op::Where, {exists, inside, outside});
  }
  return inside;
}

}  // namespace uir::tiler
