// The rules that can be judged only once every node has its loop.
#pragma once

#include "lang/placement/placement.h"
#include "lang/types/site.h"

namespace uir {

// Each node has one place, and each block has an order.
void check_order(Checking& checking, const Placement& placement);

// Thread loops do not nest, and each trip keeps to its own slice of the memory that they share.
void check_threads(Checking& checking, const Placement& placement);

// What is valid, but almost surely not what was meant.
void find_warnings(Checking& checking, const Placement& placement);

}  // namespace uir
