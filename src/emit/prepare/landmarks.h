// The loops that a reader of tuned C looks for first, so that a comment can point them out.
#pragma once

#include <map>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

struct Landmarks {
  struct Packing {
    NodeId source;
    NodeId panels;
  };

  // Plain loops that update a local array of several vectors, at offsets that unrolling makes
  // constant. The C compiler can keep such an array in registers.
  std::map<NodeId, NodeId> register_tiles;
  // The outermost loops that only copy into scratch which a register tile reads.
  std::map<NodeId, Packing> packings;
};

Landmarks find_landmarks(const Plan& plan);

}  // namespace uir::emit
