// Proves that some statements write every element of a storage before they read any of it. Such
// scratch needs no zeroing, and carries nothing over from one trip of a loop to the next.
#pragma once

#include <span>

#include "loops/nest/nest.h"

namespace uir {

// `statements` are in program order and in one block. Those that leave the storage alone may be
// left out.
bool fills_before_reading(const Graph& graph, std::span<const Statement* const> statements,
                          NodeId storage);

}  // namespace uir
