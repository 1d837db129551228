// Writes a kernel whose schedule binds loops to a GPU's axes, as launches of phases.
#pragma once

#include "schedule/lower/lower.h"

namespace uir::tiler {

// Throws IllegalStep.
void write_grid(const Site& site, const Kernel& kernel, const LoopPlan& plan, const GridPlan& grid);

}  // namespace uir::tiler
