// Memory that a GPU splits up. Where each thread keeps to a slice of some shared memory, the slice
// can be its registers. Where each device keeps to a slice of a buffer, only that is copied to it.
#pragma once

#include <map>
#include <set>

#include "emit/prepare/offsets.h"
#include "loops/nest/nest.h"

namespace uir::emit {

struct BlockAlloc {
  NodeId alloc;
  int64_t per_thread = 0;  // elements, or 0 if the threads do share it
  bool needs_zeros = true;
};

struct DeviceCopy {
  NodeId buffer;
  int64_t shard = 0;  // elements, or 0 if each device needs it all
  bool is_written = false;
};

// All empty for a CPU.
struct GpuMemory {
  std::map<NodeId, std::vector<BlockAlloc>> of_kernel;
  // A device loop that is not here uses more than buffers, and runs on one device.
  std::map<NodeId, std::vector<DeviceCopy>> of_device_loop;
  std::set<NodeId> barriers;  // the statements that must wait for the whole block
};

// Makes the `offsets` into a slice count from its start.
GpuMemory plan_gpu_memory(const Plan& plan, Offsets& offsets);

struct KernelBytes {
  int64_t shared = 0;
  int64_t per_thread = 0;
};
KernelBytes bytes_of_kernel(const Nest& nest, Bounds& bounds, const Statement& kernel);

}  // namespace uir::emit
