// Checks a schedule that binds loops to a GPU's axes.
//
// The language has one counter for a kernel's blocks and one for a phase's threads, and lets a
// store use only a `div` and a `mod` of each. It has no conditional store. So several global loops
// are digits of one counter, and so are several local ones. Where the output cannot be written that
// way, or a block would stick out of it, a fold's results go to a spool first.
#pragma once

#include "schedule/lower/loop_plan.h"

namespace uir::tiler {

// The plan's loops and stages are final. Throws IllegalStep.
GridPlan plan_grid(const LoopPlan& plan, const Kernel& kernel, const Surroundings& surroundings);

// The pieces in which a loop goes through so many indices.
std::vector<Piece> pieces_of(const Loop& loop, int64_t extent);

// With its padding.
Shape extents_of_dims(const LoopPlan& plan);

// The trips of each loop from `first` on, where the dims have these extents.
Shape trips_from(const LoopPlan& plan, size_t first, Shape extents);

// A stage's layout, with the loops that the last one of a dim stands for.
std::vector<size_t> full_layout(const LoopPlan& plan, const StagePlan& stage);

// Whether one thread, or one warp, does all the loop's trips in turn.
inline bool is_serial(const Loop& loop) {
  return loop.axis != Axis::Global && !is_phase(loop.axis);
}

// The two i32 casts of i8 values whose product an update adds, or none.
std::vector<NodeId> byte_factors(const Graph& graph, const Kernel& kernel);

}  // namespace uir::tiler
