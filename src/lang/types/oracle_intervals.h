// The intervals that the language defines. They decide which programs are valid, so they are
// exactly as weak as the oracle's. The optimizer has stronger ones: loops/nest/bounds.h.
#pragma once

#include <map>
#include <vector>

#include "ir/graph.h"
#include "ir/interval.h"

namespace uir {

// Follows the graph as it grows.
class OracleIntervals {
 public:
  OracleIntervals(const Graph& graph, Dialect dialect) : graph_(graph), dialect_(dialect) {}

  Interval of(NodeId id);

 private:
  Interval in_classic(const Node& node) const;
  Interval in_10_411(const Node& node) const;
  Interval operand(const Node& node, size_t i) const { return known_[node.operands[i]]; }
  Interval hull_of(NodeIds ids) const;

  const Graph& graph_;
  Dialect dialect_;
  std::vector<Interval> known_;
  std::map<NodeId, Interval> stack_hulls_;  // in classic, only an index of the stack sees this
};

}  // namespace uir
