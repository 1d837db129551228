// Where candidates come from. Neither kind knows what is legal: lowering says so.
#pragma once

#include "schedule/choose/machine.h"
#include "support/random.h"

namespace uir::tuner {

// A long jump: with other numbers, the choosers stage, block, fuse and share out in other ways.
tiler::Machine varied(tiler::Machine machine, Random& random);

// A short step: other sizes, another order or tail, a new block, or a copy moved or dropped.
tiler::Schedule mutated(tiler::Schedule schedule, Random& random);

}  // namespace uir::tuner
