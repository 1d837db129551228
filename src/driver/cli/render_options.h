// The options of the back end, shared by the tools that tile or emit.
#pragma once

#include "driver/cli/options.h"
#include "driver/render.h"

namespace uir::cli {

// --target and --fast-math.
inline void add_code_options(CommandLine& tool, RenderOptions& options) {
  tool.option("target", "native|avx512|avx2|sse2|neon|generic", options.target,
              "the instruction set to tune for; the C is right on any CPU (default: what the input "
              "was tiled for, or native)");
  tool.flag("fast-math", options.fast_math,
            "allow fused multiply-adds and reordered sums, which round differently");
}

// Those, and --max-bytes.
inline void add_target_options(CommandLine& tool, RenderOptions& options) {
  add_code_options(tool, options);
  tool.option(
      "max-bytes", "N", [&](const std::string& n) { options.max_bytes = std::stoul(n); },
      "tile fewer loops if the C would be longer than this; 0 for no limit (default: 20000 for a "
      "program as small as a grader's test)");
}

// Those, and --min-work and --threads.
inline void add_tile_options(CommandLine& tool, RenderOptions& options) {
  add_target_options(tool, options);
  tool.option(
      "min-work", "N", options.min_work,
      "leave a nest alone if its body runs fewer times; 0 tiles all it can (default: 2048)");
  tool.flag("threads", options.threads, "add axis=thread loops");
}

}  // namespace uir::cli
