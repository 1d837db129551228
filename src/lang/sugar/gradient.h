// Reverse-mode differentiation.
//
// The loss receives 1.0. Each node, users first, sums what it has received and passes a share to
// each operand that depends on the variable. The language fixes the order of the walk and of the
// sums, so a gradient is exact to the bit. The shares are ordinary nodes, which is all that a
// second derivative needs.
#pragma once

#include "lang/types/site.h"

namespace uir {

NodeId expand_gradient(const Site& site);

// What `user` passes to its operand number `operand`, when it has received `g` itself.
NodeId chain_rule(Graph& graph, NodeId user, size_t operand, NodeId g);

}  // namespace uir
