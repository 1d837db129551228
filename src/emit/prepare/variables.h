// Which values get a variable. The others are written out in the expression that uses them.
#pragma once

#include <string>
#include <vector>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

// Both are by node.
struct Variables {
  // Whether anything mentions it. A read can be unused, if it cancels out of an offset.
  std::vector<bool> is_used;
  std::vector<bool> is_named;
};

// Throws InvalidInput if a buffer depends on a param.
Variables choose_variables(const Plan& plan);
// What to call a node, before clashes are seen to.
std::string wanted_name(const Plan& plan, NodeId id);

}  // namespace uir::emit
