// One counter that stands for several loops, as the digits of a number stand for it.
#pragma once

#include "loops/nest/linear.h"

namespace uir::tiler {

class Digits {
 public:
  // `counter` is from 0 to below the product of the `radices`, which are outermost first.
  Digits(Graph& graph, NodeId counter, Shape radices)
      : graph_(graph), counter_(counter), radices_(std::move(radices)) {}

  Linear operator[](size_t i) const { return radices_[i] == 1 ? Linear() : run(i, i + 1); }

  // The same sum, with each run of digits whose scales follow their radices as one term.
  Linear merged(Linear sum) const;

 private:
  Linear run(size_t first, size_t end) const;

  Graph& graph_;
  NodeId counter_;
  Shape radices_;
};

}  // namespace uir::tiler
