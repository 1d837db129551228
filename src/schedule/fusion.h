// Runs kernels that feed each other a block of rows at a time, and blocks of rows on threads.
#pragma once

#include <string>

#include "schedule/rows.h"

namespace uir::tiler {

// How many of the first kernels should be written together. At least one.
size_t fusable_prefix(Tiling& tiling, std::span<const Kernel> kernels);

// `own` is the storage that nothing else uses. Returns what was done to each kernel.
std::vector<std::string> write_together(Tiling& tiling, std::span<const Kernel> kernels,
                                        const std::set<NodeId>& own);

}  // namespace uir::tiler
