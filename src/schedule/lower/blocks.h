// Walks a range of indices in blocks, and deals with the tail. Loops, copies and fused rows all go
// through this, which is why a copy has just the pieces that the loops will ask for.
#pragma once

#include "loops/nest/builder.h"
#include "schedule/kernel.h"
#include "schedule/schedule.h"

namespace uir::tiler {

// Some consecutive indices of a dim, and which trip of their loop they are.
struct IndexBlock {
  Linear start;
  int64_t extent;
  int64_t done_before = 0;  // so many indices just before it are sure to be done already
  Linear trip;
  bool is_tail = false;
};

// Calls its argument with the counter of a loop of so many trips.
using Repeat = std::function<void(int64_t trips, const std::function<void(NodeId)>& body)>;

struct Blocking {
  int64_t size;
  bool overlaps = false;
  // Whether an overlapping tail is a trip of the same loop, rather than another copy of the body.
  bool shares_loop = true;
};

void in_blocks(Graph& graph, const IndexBlock& range, const Blocking& blocking,
               const Repeat& repeat, const std::function<void(const IndexBlock&)>& body);

// A loop's name, as the role of an Origin, which has to outlive the program.
const char* as_role(const std::string& name);

}  // namespace uir::tiler
