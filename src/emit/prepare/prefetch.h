// Overlaps memory with arithmetic. A loop that works through large buffers a block at a time takes
// turns to wait for memory and to compute. So while it computes on one block, it asks for the
// next, a little in each trip of its inner loops.
#pragma once

#include <map>
#include <vector>

#include "loops/nest/linear.h"

namespace uir::emit {

struct Plan;

struct Stream {
  NodeId storage;
  Linear start;   // of this trip's block
  int64_t bytes;  // in a block
};

struct Prefetches {
  struct Share {
    NodeId storage;
    int64_t bytes;
  };

  std::map<NodeId, std::vector<Stream>> streams;  // by the loop over blocks
  std::map<NodeId, std::vector<Share>> shares;    // what a trip of each inner loop asks for
};

Prefetches plan_prefetches(const Plan& plan);

}  // namespace uir::emit
