// One slip of the kind that a checker could miss.
#pragma once

#include "dev/draft/draft.h"
#include "support/random.h"

namespace uir {

// The draft may well still be valid afterwards.
void spoil(Draft& draft, Random& random);
// The same, in an axis, a trip count, a digit, a tile's stride or a cast.
void spoil_for_gpu(Draft& draft, Random& random);

}  // namespace uir
