// Loops that work on different parts of one buffer, such as the batches of written-out training
// steps, can still share a function: each call passes a pointer to where its own part starts.
#pragma once

#include <map>

#include "emit/context.h"

namespace uir::emit {

// For a storage, the element that a function's pointer to it points at, if that is not the first.
using Bases = std::map<NodeId, int64_t>;

// The least constant in the offsets of the loop's accesses to each storage from outside it.
Bases bases_for(Context& context, const Statement& loop);

}  // namespace uir::emit
