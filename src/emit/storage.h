// Where each alloc lives in the C, and whether it must be zeroed.
//
// A small alloc is a local variable, declared as far in as its contents allow, so that the C
// compiler can keep an accumulator in registers. A large one is a part of one static arena, which
// it shares with allocs that are live at other times.
#pragma once

#include <map>
#include <vector>

#include "loops/nest/nest.h"

namespace uir::emit {

struct Home {
  enum Kind : uint8_t { Stack, Arena, ThreadLocal };

  NodeId alloc;
  Kind kind = Stack;
  bool needs_zeros = true;
  int64_t arena_offset = 0;  // in elements
};

struct StoragePlan {
  // The allocs to declare just before each statement.
  std::map<NodeId, std::vector<Home>> declared_before;
  // An arena for each dtype keeps to C's aliasing rules.
  std::map<DType, int64_t> arena_sizes;
};

// Throws InvalidInput if the arena would be too large for a C program to link.
StoragePlan plan_storage(const Nest& nest, const Block& body);

}  // namespace uir::emit
