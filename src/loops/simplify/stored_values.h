// Finds the reads that can only get back what an earlier write put there.
//
// That is done for scalars and stacks. A whole tensor that was stored is read from memory, since
// using the value again could mean computing it again.
#pragma once

#include <map>

#include "loops/nest/nest.h"

namespace uir {

// For each such read, the value.
std::map<NodeId, NodeId> find_stored_values(const Nest& nest);

}  // namespace uir
