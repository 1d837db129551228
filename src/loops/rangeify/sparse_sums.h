// Finds the long sums of small pads, which is what the gradient of many indexes or windows is.
//
// Fused, such a sum would test every term at every element. It is cheaper to start from zeros and
// add each pad's operand where it belongs. That leaves out additions of +0.0, which only turn -0.0
// into +0.0. Starting from +0.0 does the same, so the bits agree if every element gets such a zero.
#pragma once

#include <map>
#include <vector>

#include "ir/graph.h"

namespace uir {

// By the last add of each, its terms in order.
using SparseSums = std::map<NodeId, std::vector<NodeId>>;
SparseSums find_sparse_sums(const Graph& graph);

// What a term adds: a pad's operand, or else itself.
inline NodeId inside_of(const Graph& graph, NodeId term) {
  return graph[term].op == Op::Pad ? graph[term].operands[0] : term;
}

}  // namespace uir
