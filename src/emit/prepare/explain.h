// A plan in words, for `--explain`. It reads the same values that the printer does.
#pragma once

#include "emit/prepare/plan.h"
#include "loops/nest/decision.h"

namespace uir::emit {

std::vector<Decision> decisions_in(const Plan& plan);

}  // namespace uir::emit
