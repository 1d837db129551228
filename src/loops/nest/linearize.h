// From a program, where loops and order are implied, to a nest, where they are explicit.
#pragma once

#include <span>

#include "loops/nest/nest.h"

namespace uir {

class Placement;

// Inlines calls, keeps what the buffers, the asserts and %out need, and takes out the anchors, pins
// and ties that printing puts in. It changes no other expression.
Nest linearize(Program program);

// The two below make the parts of parts.h, of a program that has no calls.

// Keeps only what the buffers need.
Nest linearize_kernel(const Program& program, const Placement& placement);

// A version whose contents need not be computed, and the buffer whose type it has.
struct GivenVersion {
  NodeId version;
  NodeId buffer;
};

// Keeps only what the asserts and %out need. The nest's buffers stand for the `given` versions,
// which include each buffer's first, and it writes none of them.
Nest linearize_checks(const Program& program, const Placement& placement,
                      std::span<const GivenVersion> given);

}  // namespace uir
