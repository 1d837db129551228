// Tensor ops become plain scalar loops.
#pragma once

#include <vector>

#include "ir/limits.h"
#include "loops/nest/decision.h"
#include "loops/nest/nest.h"

namespace uir {

// Whether the nest has a node that only loops can compute. Short vector reads, and stacks of
// scalars, are not such nodes.
bool has_tensor_ops(const Nest& nest);

// Returns what was fused and what was stored, and why. Throws InvalidInput if an index would pass
// the limit, but leaves a nest that writes no buffer as it is, since no C needs its loops.
std::vector<Decision> rangeify(Nest& nest, int64_t scratch_bytes = limits::kScratchBytes);

}  // namespace uir
