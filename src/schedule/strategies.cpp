#include "schedule/strategies.h"

namespace uir::tiler {
namespace {

Outcome write_fast(Tiling& tiling, const Kernel& kernel) {
  if (!kernel.folds()) return write_elementwise(tiling, kernel);
  if (kernel.folded.empty()) return std::nullopt;
  for (const auto strategy : {write_contraction, write_column_fold, write_row_fold}) {
    if (Outcome outcome = strategy(tiling, kernel)) return outcome;
  }
  return std::nullopt;
}

}  // namespace

std::string write_kernel(Tiling& tiling, const Kernel& kernel) {
  const OriginScope scope(tiling.graph, kernel.origin);
  if (Outcome outcome = write_fast(tiling, kernel)) return *outcome;
  Writer(tiling, kernel).write_plain();
  return "stays scalar: no loop of it is both long and contiguous enough for vectors";
}

}  // namespace uir::tiler
