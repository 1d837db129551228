// The back end from top to bottom: rangeify, tile within a size limit, emit.
#pragma once

#include <optional>
#include <string>

#include "emit/emit.h"
#include "schedule/tile.h"

namespace uir {

struct RenderOptions {
  std::string target;  // if empty, the one that the program's header names, or else this CPU's
  bool fast_math = false;
  bool threads = false;
  std::optional<size_t> min_work;  // or else the target's own
  // For testing: blocks so small that a small program meets every kind of them.
  bool tiny_caches = false;
  std::optional<size_t> max_bytes;  // size_limit.h says what holds without one; 0 is no limit
  std::shared_ptr<const tiler::ScheduleFile> schedule;
  EmitOptions emit;  // but for its target and its fast_math, which are those above

  const Target& target_for(const Header& header) const;
  TileOptions tile_options(const Header& header) const;
  EmitOptions emit_options(const Header& header) const;
};

struct TiledNest {
  Nest nest;
  Tiled tiled;
  std::string note;  // says so if the size limit cost some speed
};

// What the C is written from. That decides its names, and so its size.
enum class EmitFrom : uint8_t { Nest, PrintedText };

TiledNest rangeify_and_tile(Nest nest, const RenderOptions& options, EmitFrom from);

// C for any valid program. Tensor ops are rangeified and tiled; loops are emitted as written.
EmittedC render(Program program, const RenderOptions& options);

// The course's render-cuda. Throws InvalidProgram unless the program is in kernel form.
EmittedC render_for_harness(Program program, EmitOptions options);

}  // namespace uir
