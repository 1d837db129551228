// Tensor ops become plain scalar loops.
#pragma once

#include <vector>

#include "loops/nest/decision.h"
#include "loops/nest/nest.h"

namespace uir {

// Whether the nest has a node that only loops can compute. Short vector reads, and stacks of
// scalars, are not such nodes.
bool has_tensor_ops(const Nest& nest);

// Returns what was fused and what was stored, and why.
std::vector<Decision> rangeify(Nest& nest);

}  // namespace uir
