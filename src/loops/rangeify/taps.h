// Sees that a stack of evenly spaced slices of one value is a view of that value. That is how a
// convolution or a pool takes its taps, and a stride is a slice of a reshape of a slice.
#pragma once

#include "loops/rangeify/layout.h"

namespace uir {

std::optional<Layout> taps_layout(const Graph& graph, const Node& stack);

}  // namespace uir
