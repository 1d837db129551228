// What comes before the plain functions in the C: headers, checks on the compiler's flags, the
// helpers in use, and the part of the file that only some compilers and CPUs can have.
#pragma once

#include "emit/c/helpers.h"
#include "emit/emit.h"
#include "emit/prepare/plan.h"

namespace uir::emit {

struct TunedCode {
  const Target& target;
  Needs needs;
  Code functions;
};

// The first is for the plan's own target, and has the needs of the plain functions too.
Code prelude(const Plan& plan, const EmitOptions& options, std::vector<TunedCode> tuned);

}  // namespace uir::emit
