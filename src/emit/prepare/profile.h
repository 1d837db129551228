// What a profile says of each top-level loop, apart from its time.
#pragma once

#include "emit/emit.h"

namespace uir::emit {

struct Plan;

// In the order of the loops.
std::vector<KernelFacts> describe_kernels(const Plan& plan);

}  // namespace uir::emit
