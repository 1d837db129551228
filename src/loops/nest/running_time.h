// A rough idea of how long a nest's C will run: within a few times, and more often over than under.
#pragma once

#include "loops/nest/nest.h"

namespace uir {

enum class TakeLoops : uint8_t { AsWritten, AsVectors };

// For the statements that the buffers need. A trip count that is not a constant counts as one.
double estimated_seconds(const Nest& nest, int64_t lanes, TakeLoops loops);

}  // namespace uir
