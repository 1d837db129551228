// Finds the kernels of a whole nest. A loop that is no kernel stays as it is, and the loops in it
// are tried.
#pragma once

#include "loops/nest/constants.h"
#include "loops/nest/decision.h"
#include "schedule/identity.h"
#include "schedule/recognize.h"

namespace uir::tiler {

// Consecutive kernels of one block.
struct Run {
  std::vector<Kernel> kernels;
  // For each kernel:
  std::vector<Signature> signatures;
  std::vector<const Statement*> statements;
  std::vector<bool> is_light;  // it is left as it is, unless a schedule file names it
  bool in_thread = false;

  size_t size() const { return kernels.size(); }
  std::string id_of(size_t first, size_t count) const {
    return tiler::id_of(std::span(signatures).subspan(first, count));
  }
};

// A block of the nest is a list of these.
struct Part {
  Run run;
  const Statement* other = nullptr;  // what follows the run
  std::vector<Part> inside;          // of that loop; empty if it was not looked into
};

struct KernelSearch {
  int64_t min_work;
  bool finds_light_kernels;
  const AccessCounts& accesses;
  const Constants& constants;
  std::vector<Decision>& decisions;  // gets the reason for each loop that is not a kernel
  // Each run of a kernel is a launch, which the host makes in loops whose trips it knows.
  bool on_gpu = false;
};

// The result points into `body`.
std::vector<Part> find_kernels(Graph& graph, Bounds& bounds, const Block& body,
                               const KernelSearch& search);

// How often the busiest statement runs. A trip count that is not known counts as one.
int64_t work_of(const Graph& graph, const Statement& statement);
std::string too_light(int64_t work, int64_t min_work);

}  // namespace uir::tiler
