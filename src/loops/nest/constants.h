// Which part of a nest can be done at compile time. A top-level statement can, if it reads only
// constants and fills allocs that nothing else writes. Those allocs are then constants too.
#pragma once

#include <set>

#include "loops/nest/nest.h"

namespace uir {

// Both are empty for a program that has no buffer marked as constant.
struct Constants {
  std::set<NodeId> storage;
  std::set<NodeId> statements;  // at top level

  // What is left for run time. A read stays in both parts, since its value may be used by both.
  Block without_statements(const Graph& graph, Block body) const;
};

Constants find_constants(const Nest& nest);

// Work on constants is left to run time rather than make a value larger than this.
int64_t most_constant_elements(const Program& program);

}  // namespace uir
