// --random: something to look at, for a program whose buffers are too large for `data=`.
#pragma once

#include "run/interpreter.h"

namespace uir {

// Contents for each buffer that has none of its own. They are the same on every run and machine.
RunInputs random_data(const Program& program);

}  // namespace uir
