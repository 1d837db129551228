// What a kernel's steps come to: a list of loops, and where things are stored among them. Making
// the plan is what checks the steps, so a plan that exists keeps every bit.
//
// Each of the kernel's dims is walked by a chain of loops. A loop goes through the block that the
// one before it in the chain has picked, `step` indices at a time. The last has a step of 1.
#pragma once

#include "schedule/dependences.h"
#include "schedule/schedule.h"

namespace uir::tiler {

constexpr size_t kNoLoop = SIZE_MAX;

struct Loop {
  std::string name;
  size_t dim;  // in LoopPlan::dims
  int64_t step = 1;
  Tail tail = Tail::Peel;
  Axis axis = Axis::Loop;
  bool is_folded = false;
  bool is_parts = false;
  int64_t extent = 0;       // the most indices that it goes through, with any padding
  int64_t full_extent = 0;  // the same, if the kernel itself were not what is left over
  // Whether an overlapping block may reach back into the block before, in the loop around this one.
  bool may_reach_back = true;
  StatementId split_line = kNoStatement;
  StatementId order_line = kNoStatement;
  StatementId bind_line = kNoStatement;

  int64_t most_trips() const { return blocks_in(extent, step); }
};

struct StagePlan {
  size_t before;  // the loop that the copy comes before
  Names inputs;
  std::vector<NodeId> values;  // each gets a buffer
  // Of each dim in it, this has the first few loops from `before` on, and the last, which then
  // also stands for those that are left out.
  std::vector<size_t> layout;
  OptionalSteps* copy;
  StatementId line;
};

// Some consecutive trips of a loop: its whole blocks, or its tail.
struct Piece {
  int64_t trips = 1;
  int64_t skipped = 0;  // indices before the first
  int64_t extent = 0;   // indices in each
};

// What the loops come to on a GPU (grid_plan.h). In order they are the host's, the global ones, the
// block's, the local or warp ones, and the thread's. Each of these numbers is where a kind starts.
struct GridPlan {
  size_t global;
  size_t block;
  size_t local;
  size_t thread;
  size_t accumulators = kNoLoop;  // the loop before which they are set up, if the kernel folds
  bool has_mma = false;           // then it is the last three loops
  bool has_parts = false;         // threads or blocks each fold a part of the terms
  bool needs_spool = false;       // the results go to a buffer, and another kernel finishes them
  // Each tail of the host's loops and the global ones is a launch of its own.
  std::vector<std::vector<Piece>> launches;
};

struct LoopPlan {
  DimList dims;
  std::vector<Loop> loops;  // outermost first
  std::vector<StagePlan> stages;
  // The loops before which accumulators are set up, for all the kept loops inside. The last set is
  // the tile. Those before it hold the sums while the tile is elsewhere.
  std::vector<size_t> accumulators;
  std::vector<int64_t> padding;       // by dim: the tile is a multiple of this
  OptionalSteps* merge = nullptr;     // if there are parts
  bool initial_needs_points = false;  // the initial value depends on a padded dim
  bool outputs_follow_tile = false;   // they are contiguous along the innermost kept loop
  bool needs_spool = false;           // for the results of the thread loop
  NodeId thread_trip = kNoNode;       // what stands for its trip, in the spool's offsets
  std::optional<GridPlan> grid;

  // The first loop of a dim's chain that is `from` or lies inside it, or kNoLoop.
  size_t next_loop(size_t dim, size_t from) const;
  bool is_last_of_dim(size_t loop) const { return next_loop(loops[loop].dim, loop + 1) == kNoLoop; }
};

// Tails multiply. A schedule may make so many copies of its body.
constexpr int64_t kMostBodies = 4096;

// All three throw IllegalStep.
void count_body(int64_t& bodies_left);
size_t find_loop(const LoopPlan& plan, const std::string& name, StatementId line);
std::vector<size_t> find_loops(const LoopPlan& plan, const Names& names, StatementId line);

// What a step's legality can depend on, beside the kernel.
struct Surroundings {
  const Graph& graph;
  Bounds& bounds;
  bool fast_math = false;
  bool in_thread = false;
  bool on_gpu = false;
  int64_t block_threads = 0;  // inside a block of fused rows
};

// Throws IllegalStep. The plan points into `steps`.
LoopPlan plan_loops(const Kernel& kernel, Steps& steps, const Surroundings& surroundings);

bool is_legal(const Kernel& kernel, Steps steps, const Surroundings& surroundings);

}  // namespace uir::tiler
