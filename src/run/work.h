// How much a program's kernel does, as it is written. It turns a time into rates.
#pragma once

#include <optional>

#include "ir/program.h"

namespace uir {

struct Work {
  // One for each element of an f32 add, mul, max, recip or math op, and each that a reduce folds.
  double flops = 0;
  // What is loaded from and stored to buffers, with a buffer counted at most once each way.
  double bytes = 0;
};

// Nothing if a trip count is known only at run time.
std::optional<Work> work_of(const Program& program);

}  // namespace uir
