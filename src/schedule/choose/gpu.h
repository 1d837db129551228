// The default schedules for a GPU. gpu.cpp has elementwise kernels and folds, gpu_tiles.cpp has
// contractions, and gpu_rows.cpp has kernels that share a launch.
#pragma once

#include "schedule/choose/script.h"

namespace uir::tiler {

Schedule choose_for_gpu(const Kernel& kernel, const Machine& machine, const Surroundings& around);

// A block for each row of all these kernels, if they suit that. Only they use the storage in `own`.
std::optional<Schedule> fuse_for_gpu(Kernels kernels, const std::set<NodeId>& own,
                                     const Machine& machine, const Surroundings& around);

struct GpuKernel {
  const Kernel& kernel;
  const Machine& machine;
  const Surroundings& around;
  Dependences dependences;
  DimList kept;  // in the order of the output
};

// A kernel's loops, dealt out to the levels of a GPU.
struct Grid {
  Steps splits;
  Names global;
  Names block;
  Names local;  // warps, if there is an mma
  Names thread;
  Names upcast;
  Names mma;
  Steps stages;

  // Returns the new loop over blocks, whose name is the loop's and a suffix.
  std::string split(const std::string& loop, int64_t size, const char* suffix,
                    Tail tail = Tail::Peel);
  // Copies what `values` are made from, just before the local loops.
  void stage(const GpuKernel& gpu, NodeIds values, Names layout);
  // Nothing if the steps are not legal, or if they would need a spool that is not allowed.
  std::optional<Schedule> schedule(const GpuKernel& gpu, bool may_spool, std::string remark) const;
};

std::optional<Schedule> choose_gpu_tiles(const GpuKernel& gpu);
Schedule choose_within_block(const GpuKernel& gpu);

}  // namespace uir::tiler
