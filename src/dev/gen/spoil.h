// One slip of the kind that a checker could miss.
#pragma once

#include "dev/draft/draft.h"
#include "dev/gen/random.h"

namespace uir {

// The draft may well still be valid afterwards.
void spoil(Draft& draft, Random& random);

}  // namespace uir
