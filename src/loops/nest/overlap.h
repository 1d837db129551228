// Whole blocks over a length that their size does not divide. The first two overlap, so that no
// smaller block is left over to need code of its own.
#pragma once

#include <optional>

#include "ir/graph.h"

namespace uir {

// A trip's block starts at max(counter * size - slack, 0).
struct Overlap {
  NodeId counter;
  int64_t size;
  int64_t slack;  // from 1 to size - 1
};

NodeId start_of(Graph& graph, const Overlap& overlap);
// The inverse, for any node that has that form.
std::optional<Overlap> overlap_at(const Graph& graph, NodeId start);

}  // namespace uir
