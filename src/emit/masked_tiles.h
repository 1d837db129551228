// Skips the fold of a register tile whose results a mask is about to throw away, as it does for
// half of causal attention's scores. No stage can say this, since a trip count may not depend on a
// counter. So it is done last, for the C alone.
//
//   for k: acc[p] += ...                  for p: wanted |= mask[p]
//   for p: y[p] = mask[p] ? acc[p] : c    if wanted: for k: ...
#pragma once

#include "loops/nest/decision.h"
#include "loops/nest/nest.h"

namespace uir {

// Gives a decision for each fold that can now be skipped.
std::vector<Decision> skip_masked_tiles(Nest& nest);

}  // namespace uir
