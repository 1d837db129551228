// Which loops the C compiler is told to unroll. Upcast loops are, from the innermost outwards, for
// as long as the copies stay few enough to compile quickly. A short loop around those is told to
// stay a loop, since more copies would only cost compile time and code size.
#pragma once

#include <map>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

// How many copies to make of each loop's body. The C compiler decides for loops that are not here.
using Unrolling = std::map<NodeId, int64_t>;

Unrolling plan_unrolling(const Plan& plan);

}  // namespace uir::emit
