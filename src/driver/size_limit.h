// Keeps the C within a size, by asking the tiler for less until the C that comes out is short
// enough.
//
// The limit is the header's, which is from --max-bytes or from a test's own `# max_bytes:` line.
// Without one, the grader's holds, but only for programs that are small enough to be its tests: it
// has to interpret them. A program that runs for long enough to care about speed has no limit.
#pragma once

#include "driver/render.h"

namespace uir {

constexpr size_t kGraderMaxBytes = 20'000;

// The nest must have no tensor ops.
TiledNest tile_within_limit(Nest nest, const RenderOptions& options, EmitFrom from);

// The C has vector code for a narrower CPU, and skips masked tiles, unless that passes the limit.
EmittedC emit_within_limit(Nest nest, const RenderOptions& options);

}  // namespace uir
