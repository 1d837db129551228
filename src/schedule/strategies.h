// The ways to write one kernel as fast loops. Each looks at how the kernel's reads and writes move
// with its loops. If it suits, it writes the loops and says what it did. If not, it writes nothing.
#pragma once

#include <optional>
#include <string>

#include "schedule/survey.h"
#include "schedule/writer.h"

namespace uir::tiler {

using Outcome = std::optional<std::string>;

// No fold: vectors along the output, and squares transposed in registers for reads that run across.
Outcome write_elementwise(Tiling& tiling, const Kernel& kernel);
// A fold whose operands are each reused along some kept loop: a matmul or a relative of it.
Outcome write_contraction(Tiling& tiling, const Kernel& kernel);
// A fold whose reads are contiguous along a kept loop.
Outcome write_column_fold(Tiling& tiling, const Kernel& kernel);
// A fold whose reads are contiguous along the folded loop.
Outcome write_row_fold(Tiling& tiling, const Kernel& kernel);

// The first of those that suits, or else plain loops.
std::string write_kernel(Tiling& tiling, const Kernel& kernel);

// Whether write_contraction would reuse a packed operand along this kept loop.
bool reuses_along(Tiling& tiling, const Kernel& kernel, const Dim& dim);
// Whether write_row_fold would be as fast on a row alone as on a vector of rows.
bool is_fast_on_one_row(Tiling& tiling, const Kernel& kernel);

}  // namespace uir::tiler
