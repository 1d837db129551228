// What comes before the plain functions in the C: headers, checks on the compiler's flags, the
// helpers in use, and the part of the file that only some compilers and CPUs can have.
#pragma once

#include "emit/c/helpers.h"
#include "emit/emit.h"
#include "emit/prepare/plan.h"

namespace uir::emit {

Code prelude(const Plan& plan, const EmitOptions& options, Needs needs, Code tuned_functions);

}  // namespace uir::emit
