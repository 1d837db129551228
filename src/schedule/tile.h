// Plain loops become fast loops: fused, blocked, packed, and marked for vectors and threads.
#pragma once

#include <vector>

#include "loops/nest/decision.h"
#include "loops/nest/nest.h"
#include "loops/nest/target.h"

namespace uir {

struct TileOptions {
  Target target = target_named("native");
  // Nests whose innermost statement runs fewer times than this are left alone.
  int64_t min_work = 2048;
  bool fast_math = false;  // f32 sums may be reassociated
  bool threads = false;
  // Two ways to shorter C: edges overlap their neighbours or stay plain loops and there are fewer
  // sizes of block, and only so many of the heaviest nests are tiled.
  bool short_code = false;
  size_t most_nests = SIZE_MAX;
};

// Whether any loop has work enough to be tiled.
bool has_heavy_loops(const Nest& nest, const TileOptions& options);

// The nest must have no tensor ops. Returns what was done to each loop nest, or why nothing was.
std::vector<Decision> tile(Nest& nest, const TileOptions& options);

}  // namespace uir
