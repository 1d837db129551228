// From a program, where loops and order are implied, to a nest, where they are explicit.
#pragma once

#include "loops/nest/nest.h"

namespace uir {

// Inlines calls, keeps what the buffers, the asserts and %out need, and takes out the anchors and
// pins that delinearize puts in. It changes no other expression.
Nest linearize(Program program);

}  // namespace uir
