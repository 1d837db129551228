// Strip mining, for a nest that would be a kernel if its outermost trip count were a constant.
//
//   for i < n:   becomes   for s < n / 64, i < 64:   then what is left by 8, and then by 1
//
// The loops inside each strip are a kernel like any other.
#pragma once

#include "schedule/tile.h"

namespace uir::tiler {

void strip_mine(Nest& nest, const TileOptions& options);

}  // namespace uir::tiler
