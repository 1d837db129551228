// Chooses the temporaries that are laid out channels-last.
//
// A product with constants is fastest with vectors along the axis on which the constants vary,
// since they can be packed for that ahead of time. For a convolution that axis is the channels,
// which row-major order puts outermost. So its result moves that axis innermost, and so does all
// that is computed from it. Each layer then hands the next one full vectors, however small the maps
// are.
//
// Any other value that is computed from a permuted one keeps the rows of that one together.
#pragma once

#include <map>

#include "loops/rangeify/layout.h"

namespace uir {

// For each node that should not be stored row-major, where its elements go.
std::map<NodeId, Layout> channels_last_layouts(const Graph& graph,
                                               const std::vector<bool>& is_constant);

}  // namespace uir
