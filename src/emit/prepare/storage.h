// Where each alloc lives in the C, and whether it must be zeroed.
//
// A small alloc is a local variable, declared as far in as its contents allow, so that the C
// compiler can keep an accumulator in registers. A large one is a part of an arena, which it shares
// with allocs that are live at other times. If it is private to a thread loop, the loop's trips are
// dealt out to a bounded number of workers, and each worker has a slice of its own.
// A constant, be it a buffer or an alloc, is a part of the weights.
//
// On a GPU, a kernel's own allocs belong to its blocks (gpu_memory.h). The arenas are on the
// device, and hold whatever passes from one launch to another.
#pragma once

#include <map>
#include <vector>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

enum class StorageClass : uint8_t { Local, Arena, PerWorker, Constant, Block };

// The weights start with a label, which says what C they are for.
constexpr int64_t kWeightsLabelBytes = 64;

struct Allocation {
  StorageClass storage_class = StorageClass::Local;
  bool needs_zeros = true;
  NodeId scope = kNoNode;  // the loop in each trip of which it lives, if any
  int64_t offset = 0;      // into its arena or the weights, in elements
  int64_t slice = 0;       // from one worker's elements to the next one's
};

struct Workers {
  int64_t count = 0;
  bool have_several_trips = false;
};

struct Storage {
  std::map<NodeId, Allocation> allocations;
  // The allocs to declare just before each statement, and the ones in an arena to zero there.
  std::map<NodeId, std::vector<NodeId>> declared_before;
  std::map<NodeId, std::vector<NodeId>> zeroed_before;
  std::map<NodeId, Workers> workers;  // of each thread loop that has slices
  // An arena for each dtype keeps to C's aliasing rules.
  std::map<DType, int64_t> arena_sizes;
  std::vector<NodeId> constants;  // those that are read at run time
  int64_t weights_bytes = kWeightsLabelBytes;

  // Whether another alloc may use the same bytes during the same top-level statement.
  bool may_alias(NodeId storage) const;
};

// Throws InvalidInput if the arenas would be too large for a C program to link.
Storage plan_storage(const Plan& plan);

}  // namespace uir::emit
