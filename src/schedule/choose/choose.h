// The default schedules. A chooser only looks at kernels and returns steps: it writes no
// loop, and all its numbers are in a Machine.
#pragma once

#include "schedule/choose/machine.h"
#include "schedule/lower/loop_plan.h"

namespace uir::tiler {

class Chooser {
 public:
  Chooser(const Machine& machine, const Surroundings& surroundings, bool threads)
      : machine_(machine), around_(surroundings), threads_(threads && !surroundings.in_thread) {}

  // How many of the first kernels feed each other by rows, and would gain from being fused.
  size_t fusable_prefix(Kernels kernels) const;

  // Schedules that cover such a run of kernels, in order.
  std::vector<Schedule> choose(Kernels kernels) const;

 private:
  const Machine& machine_;
  const Surroundings around_;
  const bool threads_;
};

}  // namespace uir::tiler
