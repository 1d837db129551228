// Sugar means exactly its expansion into core ops. Checking expands each statement as it goes,
// since intervals, merging and placement all see the expansion.
#pragma once

#include "lang/sugar/gradient.h"

namespace uir {

// Checks a sugar statement, `gradient` included, and gives the root of its expansion.
NodeId expand_sugar(const Site& site, Gradients& gradients);

constexpr float kLn2 = 0.6931472F;

}  // namespace uir
