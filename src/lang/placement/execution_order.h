// The order in which placed nodes run.
//
// Within a block, operands come before their users, and every load of a version comes before the
// store into it. An inner loop is one item, which carries the constraints of all that is in it.
#pragma once

#include <vector>

#include "ir/program.h"
#include "lang/placement/placement.h"

namespace uir {

struct Ordering {
  // `earlier` must run before `later`: it is an operand of it, or a load of the version that
  // `later` overwrites.
  struct Constraint {
    NodeId earlier;
    NodeId later;
  };

  // Flat: a loop is its range, then its body, then its end.
  std::vector<NodeId> order;
  // Empty unless no order exists. Then each constraint's `later` is the next one's `earlier`, or
  // shares an inner loop with it, and the last leads back to the first.
  std::vector<Constraint> cycle;
};

// Orders the roots and what they use. Where the order can change a result, it is the oracle's:
// depth first from the roots. Elsewhere it is the text's, as far as that is legal.
Ordering order_of(const Graph& graph, const Placement& placement, NodeIds roots);
// Orders every live node, as checking requires.
Ordering order_all(const Graph& graph, const Placement& placement);
// order_of(...).order for a program that has been checked. Inlining can still bring a cycle to
// light, for which this throws InvalidInput.
std::vector<NodeId> execution_order(const Graph& graph, const Placement& placement, NodeIds roots);

// The language runs each assert alone. Those that take the same branch at every fork see the same
// in one execution, and form a group. Gives positions in `roots`, ascending within each group.
std::vector<std::vector<size_t>> execution_groups(const Program& program,
                                                  const Placement& placement, NodeIds roots);

// Each buffer's last version, in slot order: the roots of `render`.
std::vector<NodeId> final_versions(const Program& program);

}  // namespace uir
