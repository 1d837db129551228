// Which kept loops of a fold are the rows and the columns of a contraction (contraction.cpp).
#pragma once

#include "schedule/survey.h"
#include "schedule/writer.h"

namespace uir::tiler {

struct Roles {
  Dim rows;
  Dim columns;
  std::vector<NodeId> column_operands;  // depend on the column and not on the row
  std::vector<NodeId> row_operands;     // the other way round
};

// Prefers full vectors, a contiguous output, and many rows to share each panel.
std::optional<Roles> find_roles(Tiling& tiling, const Kernel& kernel, const Survey& survey);

}  // namespace uir::tiler
