// Decides what becomes of each node: whether it is fused into the loops of its users, or computed
// by loops of its own into a temporary, and if so when.
#pragma once

#include <map>
#include <vector>

#include "loops/nest/decision.h"
#include "loops/nest/nest.h"
#include "loops/nest/timeline.h"

namespace uir {

enum class Lowering : uint8_t {
  Unused,
  Kept,    // a scalar expression or a statement: copied as it is
  Table,   // a stack of scalars, or a vector param: an element is an index of it
  Fused,   // an element is computed where it is needed. For a read, from the memory itself
  Spread,  // a stack whose operands are written straight to where the stack is going
  Stored,  // computed once into a temporary
  Picked,  // a scalar taken from a tensor, by an index or a reduce
};

struct Plan {
  std::vector<Lowering> lowering;
  // The stored and picked nodes to compute just before each statement, operands first. A stored
  // read is not here: it is copied at its own statement.
  std::map<Time, std::vector<NodeId>> due;
  std::vector<Decision> decisions;
};

Plan plan_fusion(const Nest& nest, const Timeline& timeline);

// The values that the asserts and %out need whole.
std::vector<NodeId> observed_values(const Program& program);

}  // namespace uir
