// Runs the constant part of a nest, at compile time. Each data file is read once, and memory is
// held only from a storage's first use to its last.
#pragma once

#include <functional>

#include "loops/nest/constants.h"

namespace uir {

using Deliver = std::function<void(NodeId storage, std::span<const uint32_t> bits)>;

// Delivers the final contents of each `wanted` storage. Throws InvalidInput for a bad data file,
// or for a runtime error.
void precompute(const Nest& nest, const Constants& constants, NodeIds wanted,
                const Deliver& deliver);

}  // namespace uir
