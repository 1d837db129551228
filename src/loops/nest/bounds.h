// The optimizer's intervals: sound wherever the program has no runtime error, and the same in both
// dialects. They may be as strong as we like, since validity does not depend on them.
#pragma once

#include <vector>

#include "ir/graph.h"
#include "ir/interval.h"

namespace uir {

// What an elementwise op on i32 or bool can give. Bools are 0 and 1; an f32 operand is all().
Interval bounds_of_op(Op op, DType dtype, Interval a, Interval b, Interval c);

// Follows the graph as it grows. A shaped node's interval covers all of its elements.
class Bounds {
 public:
  explicit Bounds(const Graph& graph) : graph_(graph) {}

  Interval of(NodeId id);
  // Whether this node itself can be a runtime error, given operands that are not.
  bool may_fail(NodeId id);

 private:
  Interval derive(const Node& node) const;
  Interval narrowed_choice(const Node& where) const;

  const Graph& graph_;
  std::vector<Interval> known_;
};

}  // namespace uir
