// Small neural networks, for testing --fast-math. Other random programs will not do: a cast or a
// comparison can turn the last bit of a sum into any difference at all.
#pragma once

#include "ir/program.h"
#include "support/random.h"

namespace uir {

// Rounding in another way changes its results by far less than 0.001, for any data in [-2, 2]. The
// graph may hold a gradient, so it is only good for printing.
Program make_network(Random& random, const Header& header);

}  // namespace uir
