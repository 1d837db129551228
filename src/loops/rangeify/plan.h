// Decides what becomes of each node: whether it is fused into the loops of its users, or computed
// by loops of its own into a temporary, and if so when.
#pragma once

#include <map>
#include <vector>

#include "loops/nest/decision.h"
#include "loops/nest/nest.h"
#include "loops/nest/timeline.h"
#include "loops/rangeify/layout.h"
#include "loops/rangeify/patchwork.h"
#include "loops/rangeify/sparse_sums.h"

namespace uir {

enum class Lowering : uint8_t {
  Unused,
  Kept,     // a scalar expression or a statement: copied as it is
  Table,    // a stack of scalars, or a vector param: an element is an index of it
  Fused,    // an element is computed where it is needed. For a read, from the memory itself
  Nested,   // a reduce that is too large to store: each use of an element has loops for it
  Spread,   // a stack whose operands are written straight to where the stack is going
  Patched,  // a patchwork whose boxes are written straight to where it is going
  Stored,   // computed once into a temporary
  Picked,   // a scalar taken from a tensor, by an index or a reduce
};

struct Plan {
  std::vector<Lowering> lowering;
  // The stored and picked nodes to compute just before each statement, operands first. A stored
  // read is not here: it is copied at its own statement.
  std::map<Time, std::vector<NodeId>> due;
  SparseSums sparse_sums;                  // these are stored
  std::map<NodeId, Patchwork> patchworks;  // these are patched or stored
  std::map<NodeId, Layout> layouts;        // of the stored nodes that are not row-major
  std::vector<Decision> decisions;
};

// A value of more than `most_bytes` is computed again rather than stored, where that is bearable.
Plan plan_fusion(const Nest& nest, const Timeline& timeline, int64_t most_bytes);

inline int64_t bytes_in(const Node& node) {
  return node.size() * static_cast<int64_t>(bytes_of(node.dtype));
}

// The values that the asserts and %out need whole.
std::vector<NodeId> observed_values(const Program& program);

}  // namespace uir
