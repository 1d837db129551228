// From a nest back to a valid program that runs the same way.
//
// This is the only code that knows how to hold things in place in .uir:
//   - an anchor, a zero that depends on a counter, keeps an access in its loop. But
//     in a GPU loop, where offsets must keep their terms, the value gets it instead;
//   - a pin, a use that changes nothing, keeps a load out of a loop that overwrites what it read;
//   - an unused load keeps an alloc shared between the trips of a thread loop or a kernel;
//   - offsets are written so that the oracle's intervals and its thread rule accept them.
#pragma once

#include "loops/nest/nest.h"

namespace uir {

// False for the two kinds of nest that 10-411's inherited placement can bring about, and that this
// cannot say: tensor arithmetic inside a loop, which rangeify removes, and varying trip counts.
bool can_delinearize(const Nest& nest);
// Whether some trip count is read afresh in a loop around it. No anchor can hold that read in
// place, since a trip count must not depend on a counter.
bool has_varying_trips(const Nest& nest);

// The result holds only nodes that matter. Offsets must really be in range, however hard that is
// to prove, and those of a thread loop's shared storage must be `counter * stride + rest`.
// In a GPU loop, those into memory that it writes must be in the form that its rules demand.
Program delinearize(const Nest& nest);

}  // namespace uir
