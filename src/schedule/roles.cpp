#include "schedule/roles.h"

#include <algorithm>

namespace uir::tiler {
namespace {

std::optional<Roles> try_roles(const Survey& survey, const Dim& rows, const Dim& columns) {
  Roles roles{rows, columns};
  const auto mixes = [&](NodeId id) {
    return survey.depends(id, rows) && survey.depends(id, columns);
  };
  for (NodeId operand : survey.operands([&](NodeId id) { return !mixes(id); })) {
    if (mixes(operand)) return std::nullopt;
    if (survey.depends(operand, columns)) roles.column_operands.push_back(operand);
    if (survey.depends(operand, rows)) roles.row_operands.push_back(operand);
  }
  if (roles.column_operands.empty() || roles.row_operands.empty()) return std::nullopt;
  return roles;
}

// The spare lanes of a tile compute on zeros, whatever the bounds of the operands that they stand
// for.
bool fails_on_padding(const Graph& graph, const Kernel& kernel, const Survey& survey,
                      const Dim& rows, const Dim& columns) {
  return std::ranges::any_of(survey.nodes_under({&kernel.update, 1}), [&](NodeId id) {
    const Op op = graph[id].op;
    const bool is_in_tile =
        survey.uses_accumulator(id) || (survey.depends(id, rows) && survey.depends(id, columns));
    const bool converts = op == Op::Cast && graph[id].dtype == DType::I32 &&
                          graph[graph[id].operands[0]].dtype == DType::F32;
    return is_in_tile &&
           (op == Op::Div || op == Op::Mod || op == Op::Shl || op == Op::Index || converts);
  });
}

}  // namespace

std::optional<Roles> find_roles(Tiling& tiling, const Kernel& kernel, const Survey& survey) {
  if (kernel.folded.empty()) return std::nullopt;
  std::optional<Roles> best;
  double best_score = 0;
  for (const Dim& columns : kernel.kept) {
    for (const Dim& rows : without(kernel.kept, columns)) {
      const auto filled = static_cast<double>(columns.trips) /
                          static_cast<double>(rounded_up(columns.trips, tiling.lanes()));
      const auto shared = static_cast<double>(rows.trips) / static_cast<double>(rows.trips + 4);
      const double score = filled * shared * (survey.contiguous_dim() == columns ? 1.5 : 1.0);
      if (score <= best_score) continue;
      if (fails_on_padding(tiling.graph, kernel, survey, rows, columns)) continue;
      if (std::optional<Roles> roles = try_roles(survey, rows, columns)) {
        best = std::move(roles);
        best_score = score;
      }
    }
  }
  return best;
}

}  // namespace uir::tiler
