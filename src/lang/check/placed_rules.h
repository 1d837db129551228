// The rules that can be judged only once every node has its loop.
#pragma once

#include "lang/placement/placement.h"
#include "lang/types/site.h"

namespace uir {

// Each node has one place, and each block has an order.
void check_order(Checking& checking, const Placement& placement);

// Each axis is inside what it needs, and nothing that it forbids. False if not.
bool check_nesting(Checking& checking, const Placement& placement);

// Each trip of a thread or device loop keeps to its own slice of the memory that they share.
void check_slices(Checking& checking, const Placement& placement);

// Each block of a kernel, and each thread of a phase, keeps to cells of its own.
void check_digits(Checking& checking, const Placement& placement);

// What is valid, but almost surely not what was meant.
void find_warnings(Checking& checking, const Placement& placement);
void warn_of_hoisted_resets(Checking& checking, const Placement& placement);  // one of those

}  // namespace uir
