// C does not detect the language's runtime errors, so a native run asks first whether any can
// occur.
#pragma once

#include <optional>

#include "ir/program.h"

namespace uir {

// The first node beneath `roots` that intervals cannot show to be free of errors. The program must
// have no calls.
std::optional<Origin> first_hazard(const Program& program, NodeIds roots);

// The same, for the nodes that the kernel of any program computes.
std::optional<Origin> first_hazard_in_kernel(const Program& program);

}  // namespace uir
