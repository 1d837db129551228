// Kernel + Schedule -> loops. This is the only code that writes the loops of a kernel. It takes no
// decisions and knows no target: where a schedule leaves something open, it asks a chooser, and
// fills the answer in. So afterwards the schedule is complete, and can be saved.
#pragma once

#include "loops/nest/builder.h"
#include "schedule/lower/loop_plan.h"

namespace uir::tiler {

// Gives schedules that cover these kernels, in order.
using Choose = std::function<std::vector<Schedule>(Kernels, const Surroundings&)>;

// The buffers of the copies that are made at compile time, by a description of what they hold.
using ConstantCopies = std::map<std::vector<int64_t>, std::vector<NodeId>>;

// What lowering writes to, and where in the nest it has got to.
struct Site {
  Builder& builder;
  Bounds& bounds;
  const Choose& choose;
  bool fast_math = false;
  bool on_gpu = false;
  int64_t block_threads = 0;
  // The loop over blocks of fused rows that is being written, if any, and all that it writes.
  NodeId block_loop = kNoNode;
  std::set<NodeId> block_outputs;
  bool is_in_tail = false;  // of such a loop
  // Tails multiply. This counts down the copies of the body that one schedule may still make.
  int64_t& bodies_left;
  ConstantCopies& constant_copies;

  Graph& graph() const { return builder.graph(); }
  Surroundings surroundings() const {
    return {graph(), bounds, fast_math, builder.thread() != kNoNode, on_gpu, block_threads};
  }
};

// Storage that carries nothing into or out of the kernels: its first use writes all of it.
std::set<NodeId> temporaries_among(const Graph& graph, Kernels kernels, std::set<NodeId> own);
// Why the kernels cannot share the blocks of one GPU launch, or null.
const char* obstacle_to_one_launch(const Graph& graph, Kernels kernels,
                                   const std::set<NodeId>& temporaries);

// Both throw IllegalStep. `own` is the storage that nothing but these kernels uses.
void lower(const Site& site, Kernels kernels, Schedule& schedule, const std::set<NodeId>& own);
void lower(const Site& site, const Kernel& kernel, Steps& steps);

}  // namespace uir::tiler
