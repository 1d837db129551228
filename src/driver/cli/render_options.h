// The options of the back end, shared by the tools that tile or emit.
#pragma once

#include "driver/cli/options.h"
#include "driver/render.h"

namespace uir::cli {

// --target and --fast-math.
inline void add_code_options(CommandLine& tool, RenderOptions& options) {
  tool.option(
      "target", "native|avx512|avx2|sse2|neon|generic",
      [&](const std::string& name) {
        options.tile.target = options.emit.target = target_named(name);
      },
      "the instruction set to tune for; the C is right on any CPU (default: native)");
  tool.option(
      "fast-math", "",
      [&](const std::string&) { options.tile.fast_math = options.emit.fast_math = true; },
      "allow fused multiply-adds and reordered sums, which round differently");
}

// Those, and --max-bytes.
inline void add_target_options(CommandLine& tool, RenderOptions& options) {
  add_code_options(tool, options);
  tool.option(
      "max-bytes", "N", options.max_bytes,
      "tile fewer loops if the C would be longer than this; 0 for no limit (default: 20000)");
}

// Those, and --min-work and --threads.
inline void add_tile_options(CommandLine& tool, RenderOptions& options) {
  add_target_options(tool, options);
  tool.option(
      "min-work", "N", options.tile.min_work,
      "leave a nest alone if its body runs fewer times; 0 tiles all it can (default: 2048)");
  tool.flag("threads", options.tile.threads, "add axis=thread loops");
}

}  // namespace uir::cli
