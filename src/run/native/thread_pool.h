// What a loaded kernel's uir_parallel_for does.
#pragma once

#include <cstdint>

namespace uir {

using LoopBody = void (*)(int32_t index, void* context);

// Calls body(i, context) for each i below `trips`, and returns when all have finished. The caller
// works too, beside one pooled thread for each other core that this process may use.
void parallel_for(int32_t trips, LoopBody body, void* context);

int usable_cores();

}  // namespace uir
