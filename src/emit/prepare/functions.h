// Outlining: which loops become functions, and what those take.
//
// A top-level loop becomes one if it needs the target's instructions, or if other loops are the
// same but for their inputs. Loops that work on different parts of one buffer, such as the batches
// of written-out training steps, still count as the same: each call passes a pointer to its own
// part. The body of a thread loop is always a function.
#pragma once

#include <map>
#include <vector>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

// For a storage, the element that a function's pointer to it points at, if that is not the first.
using Bases = std::map<NodeId, int64_t>;
// The storage and the values that some code uses from outside, in order of first use.
using Inputs = std::vector<NodeId>;

struct Call {
  NodeId callee;  // the first loop that is the same, whose inputs match these one for one
  Inputs inputs;
  Bases bases;
  bool is_tuned = false;  // it needs the target's instructions
};

struct Functions {
  std::map<NodeId, Call> calls;          // by top-level loop
  std::map<NodeId, Inputs> trip_inputs;  // by thread loop
};

Functions outline_functions(const Plan& plan);
// For a GPU: a call for each launch, by its first statement. It computes what it can for itself, so
// its inputs are memory, the host's counters, and saved reads.
Functions outline_launches(const Plan& plan);

}  // namespace uir::emit
