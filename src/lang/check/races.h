// Looks for an example of a race, to show with an error about the form of an offset.
#pragma once

#include <string>

#include "ir/access.h"
#include "lang/placement/placement.h"
#include "lang/types/site.h"

namespace uir {

// "threads 0 and 1 both touch %a[4]", for two trips of `loop` that meet at a cell through these
// accesses, which may be the same. Empty if it finds none, as when an offset is loaded.
std::string find_race(Checking& checking, const Placement& placement, NodeId loop,
                      const Access& first, const Access& second);

// What the trips of a loop are, such as "blocks".
std::string_view trips_called(Axis axis);
// "load from", "store into" or "mma on".
std::string_view access_called(Op op);

}  // namespace uir
