#include "emit/lanes.h"

#include <algorithm>

#include "emit/expr.h"
#include "ir/post_order.h"
#include "loops/nest/accesses.h"

namespace uir::emit {

Lanes::Lanes(const Graph& graph, const Block& body, const Timeline& timeline, Bounds& bounds,
             const Target& target)
    : graph_(graph),
      timeline_(timeline),
      bounds_(bounds),
      lanes_(target.lanes),
      interleaved_trips_(target.lanes * target.interleaved_vectors()),
      varies_(graph.size()),
      visited_(graph.size()) {
  if (!target.has_vector_types) return;
  for (const Statement& statement : body) classify(statement);
}

Lanes::Kind Lanes::kind_of(NodeId loop) const {
  const auto kind = kinds_.find(loop);
  return kind == kinds_.end() ? Scalar : kind->second;
}

bool Lanes::has_vectors(const Statement& statement) const {
  return kind_of(statement.node) != Scalar ||
         std::ranges::any_of(statement.body,
                             [&](const Statement& inner) { return has_vectors(inner); });
}

void Lanes::classify(const Statement& loop) {
  if (is_upcast(loop) && can_compute_in_lanes(loop)) {
    const bool interleaves = has_math_ && bounds_.of(loop.node).hi + 1 == interleaved_trips_;
    if (are_trips_independent(loop)) kinds_[loop.node] = interleaves ? Interleaved : Vector;
    return;
  }
  if (is_transposing(loop)) {
    kinds_[loop.node] = Transposing;
    return;
  }
  for (const Statement& inner : loop.body) classify(inner);
}

bool Lanes::is_upcast(const Statement& statement) const {
  const Node& node = graph_[statement.node];
  return node.op == Op::Range && node.axis() == Axis::Upcast &&
         (bounds_.of(statement.node).hi + 1) % lanes_ == 0;
}

bool Lanes::can_compute_in_lanes(const Statement& loop) {
  const auto is_simple_access = [&](const Statement& statement) {
    const Node& node = graph_[statement.node];
    if (node.op == Op::Range || graph_[storage_of(node)].dtype == DType::Bool) return false;
    return node.op == Op::Read ? node.is_scalar() : graph_[value_of(node)].is_scalar();
  };
  if (!std::ranges::all_of(loop.body, is_simple_access)) return false;

  std::vector<NodeId> visited;
  bool possible = true;
  has_math_ = false;
  visited_[loop.node] = varies_[loop.node] = true;
  for (const Statement& statement : loop.body) {
    post_order(
        graph_, statement.node,
        [&](NodeId id) { return visited_[id] || timeline_.home_of(id) != loop.node; },
        [&](NodeId id) {
          visited_[id] = true;
          visited.push_back(id);
          const Node& node = graph_[id];
          varies_[id] = std::ranges::any_of(node.operands, [&](NodeId x) { return varies_[x]; });
          has_math_ |= varies_[id] && is_math(node.op);
          const bool is_access = node.op == Op::Read || node.op == Op::Write;
          possible &= !varies_[id] || is_access || has_vector_form(graph_, bounds_, id);
        });
  }
  for (NodeId id : visited) visited_[id] = false;
  return possible;
}

// A vector's offset is written term by term, so no part of that sum may overflow.
bool Lanes::sums_without_overflow(const Linear& offset) const {
  int64_t reach = std::abs(offset.constant);
  return std::ranges::all_of(offset.terms, [&](const Linear::Term& term) {
    const Interval span = bounds_.of(term.atom) * Interval::of(term.scale);
    reach += std::max(-span.lo, span.hi);
    return reach <= INT32_MAX;
  });
}

bool Lanes::is_contiguous(const Node& access, NodeId lane) const {
  const Linear offset = linear_form(graph_, offset_of(access));
  return offset.scale_of(lane) == 1 && sums_without_overflow(offset) &&
         std::ranges::none_of(offset.without(lane).terms,
                              [&](const Linear::Term& term) { return varies_[term.atom]; });
}

// Each trip must have elements of its own in every storage that the loop writes.
bool Lanes::are_trips_independent(const Statement& loop) const {
  const std::set<NodeId> written = storage_written_by(graph_, loop);
  const int64_t trips = bounds_.of(loop.node).hi + 1;
  std::map<NodeId, Linear> first_offsets;
  return std::ranges::all_of(loop.body, [&](const Statement& statement) {
    const Node& access = graph_[statement.node];
    if (!written.contains(storage_of(access))) return true;
    const Linear offset = linear_form(graph_, offset_of(access));
    const Linear apart =
        offset - first_offsets.try_emplace(storage_of(access), offset).first->second;
    return is_contiguous(access, loop.node) && apart.is_constant() && apart.constant % trips == 0;
  });
}

bool Lanes::is_transposing(const Statement& outer) {
  const auto is_one_vector = [&](const Statement& loop) {
    return is_upcast(loop) && !loop.body.empty() && bounds_.of(loop.node).hi + 1 == lanes_;
  };
  if (!is_one_vector(outer) || !is_one_vector(outer.body.back())) return false;
  const Statement& inner = outer.body.back();
  const Node& write = graph_[inner.body.back().node];
  if (write.op != Op::Write || !can_compute_in_lanes(inner)) return false;
  const auto is_other_read = [&](NodeId id) {
    return id == inner.body.back().node ||
           (graph_[id].op == Op::Read && storage_of(graph_[id]) != storage_of(write));
  };
  if (!std::ranges::all_of(accesses_in(graph_, outer), is_other_read)) return false;

  // The rest of the offset must be known outside the square, and its rows must not overlap.
  const Linear offset = linear_form(graph_, offset_of(write));
  const auto is_outside = [&](const Linear::Term& term) {
    return timeline_.depth_of(timeline_.home_of(term.atom)) < timeline_.depth_of(outer.node);
  };
  return offset.scale_of(outer.node) == 1 && std::abs(offset.scale_of(inner.node)) >= lanes_ &&
         std::ranges::all_of(offset.without(outer.node).without(inner.node).terms, is_outside) &&
         sums_without_overflow(offset);
}

}  // namespace uir::emit
