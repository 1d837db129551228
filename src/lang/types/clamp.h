// Spells the statements that bring an i32 into an interval, in a way that the checker can follow.
#pragma once

#include <string>
#include <string_view>

#include "ir/interval.h"
#include "lang/text/source.h"

namespace uir {

struct Clamp {
  std::string value;  // as written
  std::string stem;   // of the new names, without the %
  Interval found;
  Interval needed;
};

// "write `...`, then `...`, and use %x in place of %y", or "" if there is no way. It reads every
// name of the source. A value that is in the interval already stays as it is.
std::string advice_to_clamp(const Source& source, const Clamp& clamp);

}  // namespace uir
