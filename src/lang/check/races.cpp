#include "lang/check/races.h"

#include <algorithm>
#include <array>
#include <map>

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "ir/evaluate.h"
#include "ir/post_order.h"

namespace uir {
namespace {

constexpr size_t kMostSteps = 1 << 19;  // for each access

// The cells that an access touches, trip by trip. The loops around `loop` stay at their first.
class Footprint {
 public:
  Footprint(Checking& checking, const Placement& placement, NodeId loop, const Access& access)
      : checking_(checking), graph_(checking.graph), access_(access), counters_{loop} {
    const auto is_listed = [&](NodeId id) {
      const Op op = graph_[id].op;
      if (op == Op::View || is_elementwise(op) || values_.contains(id)) return values_.contains(id);
      values_[id] = op == Op::Const ? graph_[id].value() : Scalar::of(0);
      is_known_ &= op == Op::Const || op == Op::Range || is_memory(op);
      if (op == Op::Range && id != loop && placement.encloses(loop, id)) counters_.push_back(id);
      return true;
    };
    post_order(graph_, access.memory, is_listed, [&](NodeId id) {
      values_[id] = {};
      steps_.push_back(id);
    });
  }

  // Calls visit(trip, cell) until that returns true.
  template <typename Visit>
  bool any(Visit visit) {
    std::vector<int32_t> trips(counters_.size());
    const int64_t cells = access_.row_stride == 0 ? access_.width : kTileSide * kTileSide;
    const size_t cost = steps_.size() + cells;
    for (size_t spent = cost; spent < kMostSteps && spend(cost); spent += cost) {
      const int64_t start = offset_at(trips);
      for (int64_t i = 0; i < cells && is_known_; ++i) {
        const int64_t within =
            access_.row_stride == 0 ? i : i / kTileSide * access_.row_stride + i % kTileSide;
        if (visit(trips.front(), start + within)) return true;
      }
      if (!is_known_ || !advance(trips)) break;
    }
    return false;
  }

 private:
  bool spend(size_t steps) {
    size_t& left = checking_.explanation_steps_left;
    left -= std::min(left, steps);
    return left > 0;
  }

  // The counters take turns at doubling their reach, so that no long one keeps the others waiting.
  bool advance(std::vector<int32_t>& trips) {
    for (;;) {
      for (size_t i = 0; i < trips.size(); ++i) {
        if (++trips[i] <= std::min(reach_, checking_.intervals.of(counters_[i]).hi)) return true;
        trips[i] = 0;
      }
      const auto goes_on = [&](NodeId id) { return checking_.intervals.of(id).hi > reach_; };
      if (std::ranges::none_of(counters_, goes_on)) return false;
      reach_ = 2 * reach_ + 1;
    }
  }

  int64_t offset_at(const std::vector<int32_t>& trips) {
    for (size_t i = 0; i < trips.size(); ++i) values_[counters_[i]] = Scalar::of(trips[i]);
    for (const NodeId id : steps_) {
      const Node& node = graph_[id];
      std::array<Scalar, 3> x;
      for (size_t i = 0; i < node.operands.size(); ++i) x[i] = values_[node.operands[i]];
      const std::optional<Scalar> value = node.op == Op::View
                                              ? evaluate(Op::Add, DType::I32, x[0], x[1])
                                              : evaluate(node.op, node.dtype, x[0], x[1], x[2]);
      is_known_ &= value.has_value();
      values_[id] = value.value_or(Scalar());
    }
    return values_[access_.memory].as_i32();
  }

  Checking& checking_;
  const Graph& graph_;
  const Access& access_;
  std::vector<NodeId> counters_;
  std::vector<NodeId> steps_;
  absl::flat_hash_map<NodeId, Scalar> values_;
  bool is_known_ = true;
  int64_t reach_ = 1;
};

}  // namespace

std::string_view access_called(Op op) {
  if (op == Op::Mma) return "mma on";
  return op == Op::Load ? "load from" : "store into";
}

std::string_view trips_called(Axis axis) {
  static const std::map<Axis, std::string_view> kNames{{Axis::Global, "blocks"},
                                                       {Axis::Local, "threads"},
                                                       {Axis::Warp, "warps"},
                                                       {Axis::Device, "devices"}};
  return kNames.contains(axis) ? kNames.at(axis) : "trips";
}

std::string find_race(Checking& checking, const Placement& placement, NodeId loop,
                      const Access& first, const Access& second) {
  if (!first.writes && !second.writes) return "";
  absl::flat_hash_map<int64_t, Interval> trips_at;  // the lowest and the highest, by cell
  Footprint(checking, placement, loop, first).any([&](int64_t trip, int64_t cell) {
    Interval& trips = trips_at.try_emplace(cell, Interval::of(trip)).first->second;
    trips = hull(trips, Interval::of(trip));
    return false;
  });
  std::string race;
  Footprint(checking, placement, loop, second).any([&](int64_t trip, int64_t cell) {
    const auto others = trips_at.find(cell);
    if (others == trips_at.end() || others->second == Interval::of(trip)) return false;
    const int64_t other = others->second.lo == trip ? others->second.hi : others->second.lo;
    race = fmt::format("{} {} and {} both touch {}[{}]", trips_called(checking.graph[loop].axis()),
                       std::min(trip, other), std::max(trip, other),
                       checking.name_of(placement.storage_of(first.memory)), cell);
    return true;
  });
  return race;
}

}  // namespace uir
