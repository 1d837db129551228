// Proves that an operand stays in an interval, and where that fails, traces how its own interval
// came about: back to the counters that made it, or to the load or overflow that lost it.
#pragma once

#include <string_view>

#include "lang/types/site.h"

namespace uir {

// `goal` completes "cannot prove that ...". A failure is recorded, not thrown: the statement still
// has a type, so its users can be checked.
void report_unproved(const Site& site, size_t operand, Interval needed, std::string_view goal);

inline bool is_proved(const Site& site, size_t operand, Interval needed) {
  return site.checking.intervals.of(site.operands[operand]).within(needed);
}

}  // namespace uir
