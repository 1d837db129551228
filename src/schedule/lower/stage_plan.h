// Works out what a `stage` step copies, and how its buffer is laid out.
#pragma once

#include "schedule/lower/loop_plan.h"

namespace uir::tiler {

// Adds to a plan whose loops are final. Throws IllegalStep.
void add_stage(LoopPlan& plan, Stage& stage, StatementId line, const Graph& graph,
               const Kernel& kernel, const Dependences& dependences);

bool has_dim(const LoopPlan& plan, const StagePlan& stage, size_t dim);

// Whether the tile sees one unbroken run of `dim` in the stage's buffers, which can then be longer.
bool can_be_padded(const LoopPlan& plan, const StagePlan& stage, size_t dim);

}  // namespace uir::tiler
