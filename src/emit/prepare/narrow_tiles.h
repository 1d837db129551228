// Fits register tiles to a CPU with half the lanes and half the registers that they were made for.
//
//   for k, row, v, lane: acc[row v lane] += ...   becomes   for v, k, row, lane: the same
//
// One column of vectors is then in registers at a time. Each sum keeps its order.
#pragma once

#include "loops/nest/nest.h"

namespace uir::emit {

// The top-level statements stay as they are.
Block with_narrow_tiles(const Graph& graph, Block body);

}  // namespace uir::emit
