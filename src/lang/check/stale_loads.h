// A store does not change what a name for memory holds. Whoever forgets that loads the old version,
// and an assert fails for no reason that its values show.
#pragma once

#include <string>

#include "ir/program.h"

namespace uir {

// Indented lines about a load that this assert depends on, and that misses a store; or "".
std::string hint_on_stale_load(const Program& program, StatementId assertion);

}  // namespace uir
