// Which loop of one kernel goes on threads, and in what blocks. Rows are best, since each trip then
// writes in place. But every block of rows reads all of a layer's weights, so where those are large
// and the rows are few or uneven, its columns are shared out instead.
#include <algorithm>

#include "schedule/choose/script.h"

namespace uir::tiler {
namespace {

// How long some typical machines take, relative to an even share. A tail runs alone.
double unevenness(int64_t trips, int64_t block) {
  double total = 0;
  for (const auto& [threads, weight] : {std::pair(2, 0.7), {4, 0.2}, {8, 0.1}}) {
    const int64_t longest = blocks_in(trips / block, threads) * block + trips % block;
    total += weight * static_cast<double>(longest * threads) / static_cast<double>(trips);
  }
  return total;
}

// Of equally even blocks, the largest.
std::optional<ThreadShare> evenest(const Machine& machine, const Dim& dim, int64_t least,
                                   int64_t unit) {
  std::optional<ThreadShare> best;
  for (int64_t count = 2; count <= 2 * machine.thread_blocks; ++count) {
    const int64_t block = dim.trips / count / unit * unit;
    if (block < std::max<int64_t>(least, 1)) break;
    if (!best || unevenness(dim.trips, block) < 0.99 * unevenness(dim.trips, best->block))
      best = {dim, block};
  }
  return best;
}

}  // namespace

std::optional<ThreadShare> share_out(const Script& script, const Dim& lead, bool is_in_place) {
  const Kernel& kernel = script.kernel();
  const Machine& machine = script.machine;
  const std::optional<Dim> columns = columns_of_large_weights(script);
  if (!columns) {
    // A copy after the loop pays only if the loop is much more than a copy.
    if (!is_in_place && trips_of(kernel.folded) < machine.steps_per_spool) return std::nullopt;
    const bool is_lanes = script.dependences().contiguous_dim() == lead;
    const int64_t unit = is_lanes || kernel.kept.size() == 1 ? machine.chains * machine.lanes : 1;
    const bool packs = kernel.constants.empty() && reuses_along(script, lead);
    const int64_t least = packs ? std::min(machine.rows_per_packing, lead.trips / 2) : 1;
    return evenest(machine, lead, least, unit);
  }
  const std::optional<ThreadShare> by_columns =
      evenest(machine, *columns, 1, machine.registers / 8 * machine.lanes);
  if (lead == *columns || (by_columns && !is_in_place)) return by_columns;
  const int64_t rows_per_trip = trips_of(kernel.kept) / columns->trips / lead.trips;
  const std::optional<ThreadShare> by_rows =
      evenest(machine, lead, blocks_in(machine.rows_per_stream, rows_per_trip), 1);
  const bool are_even = by_rows && lead.trips % (2 * by_rows->block) == 0;
  return are_even || !by_columns ? by_rows : by_columns;
}

}  // namespace uir::tiler
