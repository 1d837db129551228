// When each temporary is filled, and which reads need a copy of their memory.
//
// Fusing a read puts it off until a kernel needs it, and by then the memory may have changed. So a
// temporary is filled as late as can be, but before anything that it reads is overwritten. Where
// that is not enough, the read itself is stored.
#pragma once

#include <set>

#include "loops/rangeify/plan.h"

namespace uir {

// Fills in plan.due. `reads_own_results` are the reads that a store to their own storage walks in
// some other order than its own.
void time_kernels(const Nest& nest, const Timeline& timeline,
                  const std::set<NodeId>& reads_own_results, Plan& plan);

}  // namespace uir
