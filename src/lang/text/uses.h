// What statements use, as they are written.
#pragma once

#include <vector>

#include "lang/text/source.h"

namespace uir {

// Also marks all that the marked statements use, directly or not.
void mark_operands(const Source& source, std::vector<bool>& is_marked);

}  // namespace uir
