// How a pass on nests becomes a pass on programs.
#pragma once

#include <functional>

#include "loops/nest/nest.h"

namespace uir {

// Calls a pass that leaves no tensor op in a loop, once, on the program's kernel (nest/parts.h).
// The checks are only rangeified, unless the kernel is empty: then the pass has them instead. A
// program with varying trip counts comes back as it was, for the emitter to lower.
Program through_nest(Program program, const std::function<void(Nest&)>& pass);

}  // namespace uir
