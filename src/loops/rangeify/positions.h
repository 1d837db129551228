// Follows a position through a layout, with as little division as possible.
//
// A kernel starts with one flat loop. Taking its position apart into coordinates would need div and
// mod. Where splitting a loop in two would avoid them, this says so, and the kernel tries again.
// That is how a matmul comes out as three loops and no division.
#pragma once

#include <functional>
#include <optional>

#include "loops/nest/linear.h"
#include "loops/rangeify/layout.h"

namespace uir {

class Positions {
 public:
  struct Split {
    NodeId counter;
    int64_t inner_trips;
  };
  struct Located {
    Linear position;          // always within the source, even under a pad's zeros
    NodeId inside = kNoNode;  // false under a pad's zeros; kNoNode if that cannot be
  };
  struct Division {
    Linear quotient;
    Linear remainder;
  };

  // `scalar` gives the node in `graph` for a layout's shift.
  Positions(Graph& graph, std::function<NodeId(NodeId)> scalar)
      : graph_(graph), bounds_(graph), scalar_(std::move(scalar)) {}

  Located in_source(const Layout& layout, Linear position);
  Division divide(const Linear& value, int64_t divisor);

  // Counters made from now on belong to a new attempt at a kernel, and may be split.
  void begin_attempt();
  std::optional<Split> wanted_split() const { return wanted_; }
  // Whether the attempt divides a position that is too large for i32.
  bool overflows() const { return overflows_; }
  int64_t divisions() const { return divisions_; }  // that could not be avoided, so far

 private:
  Division apart(const Linear& value, int64_t divisor, bool splits_scales);
  void want_split(const Linear& value, int64_t divisor);
  Linear unpadded(const Layout::Axis& axis, const Linear& coordinate, NodeId& inside);
  Linear clamped(const Linear& value, int64_t last);

  Graph& graph_;
  Bounds bounds_;
  std::function<NodeId(NodeId)> scalar_;
  NodeId first_of_attempt_ = 0;
  std::optional<Split> wanted_;
  bool overflows_ = false;
  int64_t divisions_ = 0;
};

}  // namespace uir
