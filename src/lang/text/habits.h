// A line of Python or C breaks .uir's grammar at some word, but that word is seldom the point. So
// the error is reworded to name the habit, and to give the spelling that works.
#pragma once

#include "lang/text/diagnostic.h"

namespace uir {

void explain_habits(const Source& source, Diagnostics& errors);

}  // namespace uir
