// Inside loops, an offset is written as a sum of terms, `i * 256 + k`, however the program grouped
// it. That shows which accesses are contiguous, and which differ only in where they start.
#pragma once

#include <vector>

#include "loops/nest/linear.h"

namespace uir::emit {

struct Plan;

// By the time of each access. No part of such a sum can overflow, in whatever order it is added.
// An offset that has no short form of that kind is a single atom.
using Offsets = std::vector<Linear>;

Offsets plan_offsets(const Plan& plan);
// Largest scale first.
std::vector<Linear::Term> in_reading_order(const Linear& offset);

}  // namespace uir::emit
