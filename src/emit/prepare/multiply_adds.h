// Which adds are fused with a product under --fast-math. The C compiler never chooses.
//
// A cheap value may be computed in several kernels, and every copy must come to the same bits. In a
// softmax of z = x * c, one kernel takes the maximum of z and another subtracts that from z. If the
// second fused its add, it would see an unrounded z, which differs from its own maximum. A kernel
// cannot tell that such copies exist, so only the adds of a reduction are fused: nothing else sees
// the running sum, and so they have no copies. The math recipes fuse their own polynomials.
#pragma once

#include <map>

#include "ir/graph.h"

namespace uir::emit {

struct Plan;

// sum + left * right, or sum - left * right.
struct MultiplyAdd {
  NodeId sum;
  NodeId left;
  NodeId right;
  bool subtracts;
};
using MultiplyAdds = std::map<NodeId, MultiplyAdd>;  // by the add

MultiplyAdds find_multiply_adds(const Plan& plan);

}  // namespace uir::emit
