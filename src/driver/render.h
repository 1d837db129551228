// The back end from top to bottom: rangeify, tile within a size budget, emit.
#pragma once

#include "emit/emit.h"
#include "schedule/tile.h"

namespace uir {

constexpr size_t kGraderMaxBytes = 20'000;

struct RenderOptions {
  TileOptions tile;
  EmitOptions emit;
  // If the C would be longer than this, fewer nests are tiled. 0 is no limit.
  size_t max_bytes = kGraderMaxBytes;
};

struct Tuned {
  Nest nest;
  std::vector<Decision> decisions;
  std::string note;  // says so if the budget cost some tiling
};

// Rangeifies if need be, then tiles.
Tuned tune(Nest nest, const RenderOptions& options);

struct Rendered {
  EmittedC c;
  std::string note;
};

// C for any valid program. Tensor ops are rangeified and tiled; loops are emitted as written.
Rendered render(Program program, const RenderOptions& options);

}  // namespace uir
