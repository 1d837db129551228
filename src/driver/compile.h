// From a program to a kernel in this process: the passes of `mlc.sh render`, then $CC.
#pragma once

#include "driver/render.h"
#include "ir/program.h"
#include "run/native/loaded_kernel.h"

namespace uir {

struct NativeOptions {
  bool optimize = true;  // simplify and tile
  RenderOptions render{.max_bytes = 0};
};

LoadedKernel compile(Program program, const NativeOptions& options);

}  // namespace uir
