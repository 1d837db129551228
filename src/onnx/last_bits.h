// Which nodes' results must be right to the last bit.
//
// The language divides by a reciprocal, which makes 41 / 41 just under 1, and a Floor or a
// comparison turns that into any difference at all. Correcting a quotient takes many ops. So that
// is left out where every use of it ends in an operator that rounds in its own way anyway.
#pragma once

#include "onnx/node_order.h"

namespace uir::onnx {

// By node. `order` is that of node_order.
std::vector<bool> needs_last_bit(const Nodes& nodes, const std::vector<int>& order);

}  // namespace uir::onnx
