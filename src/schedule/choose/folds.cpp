// Folds without reuse, which read each element once. What matters is which way their reads run.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "loops/nest/nest.h"
#include "schedule/choose/script.h"

namespace uir::tiler {
namespace {

bool is_unordered(const Script& script) {
  return script.dependences().is_unordered(script.surroundings.fast_math);
}

// A maximum does not mind a term twice, so its last vector can be a whole one.
Tail tail_of_parts(const Script& script) {
  return script.graph[script.kernel().update].op == Op::Max ? Tail::Overlap : Tail::Peel;
}

Names outer_folded(const Kernel& kernel) {
  return names_of(without(kernel.folded, kernel.folded.back()));
}

// Each row's result is a lane. The reads run across that, so every square of terms is transposed.
std::string fold_rows_in_order(Script& script, const Dim& rows) {
  const Kernel& kernel = script.kernel();
  const Dim& along = kernel.folded.back();
  const int64_t lanes = script.machine.lanes;
  const int64_t vectors = std::min(script.machine.ordered_vectors, rows.trips / lanes);
  const Names ib = script.split(rows.name, vectors * lanes, "ib", script.overlap());
  const Names across = script.vectorize(rows.name);
  // A row's cache line is finished before other rows can push it out.
  const bool in_pairs = vectors > 1 && along.trips / lanes % 2 == 0;
  const Names kb = script.split(along.name, in_pairs ? 2 * lanes : lanes, "kb");
  const Names half = script.split(along.name, lanes, "half");
  script.upcast(half + Names{along.name});
  script.order(ib + outer_folded(kernel) + kb + Names{across[0]} + half +
               Names{along.name, across[1]});

  const Dependences& dependences = script.dependences();
  std::vector<NodeId> terms = dependences.operands([](NodeId) { return true; });
  std::erase_if(terms, [&](NodeId term) {
    return !dependences.depends(term, rows) || !dependences.depends(term, along);
  });
  script.stage(terms, along.name, {along.name, across[1]}, transposing_copy(along.name, across[1]));
  return fmt::format("folds {} rows at a time, transposed so that each keeps its order", lanes);
}

// The lanes are parts of a row. Only merging them needs a transpose.
std::string fold_rows_in_parts(Script& script, const Dim& rows) {
  const Kernel& kernel = script.kernel();
  const int64_t lanes = script.machine.lanes;
  const Names ib = script.split(rows.name, lanes, "ib", script.overlap());
  const Names along = script.rename_and_split(kernel.folded.back().name, lanes, "kb", "lane",
                                              tail_of_parts(script));
  const Names tile{rows.name, along[1]};
  script.upcast(tile);
  script.order(ib + outer_folded(kernel) + Names{along[0]} + tile);
  script.parts(along[1]);
  return fmt::format("folds {} rows at a time, each in interleaved parts", lanes);
}

std::string fold_one_row_in_parts(Script& script) {
  const Kernel& kernel = script.kernel();
  const Dim& along = kernel.folded.back();
  const Machine& machine = script.machine;
  // Each vector of parts has a few terms at least, to pay for merging it.
  const int64_t rounds = along.trips / machine.lanes / machine.chains;
  const int64_t width = std::clamp<int64_t>(rounds, 1, machine.chains) * machine.lanes;
  const Names kb = script.split(along.name, width, "kb");
  if (rounds <= 1) script.upcast(kb);
  const Names lanes = script.vectorize(along.name, tail_of_parts(script));
  script.order(outer_folded(kernel) + kb + lanes);
  script.parts(lanes[0]);
  return "is folded in interleaved parts";
}

// The rows of a pool or a depthwise convolution are short, and may take every other element. The
// last tile of a row steps back over the one before it, and a tile may be less than a vector.
Remark fold_windows(Script& script) {
  const Kernel& kernel = script.kernel();
  const Machine& machine = script.machine;
  const Dependences& dependences = script.dependences();
  const std::optional<Dim> columns = dependences.contiguous_dim();
  if (kernel.folded.empty() || !columns || columns->trips < machine.fewest_lanes ||
      !dependences.depends(kernel.update, *columns))
    return std::nullopt;
  const auto is_near = [&](NodeId read) {
    return dependences.is_easy(read, *columns) ||
           (script.graph[read].dtype == DType::F32 &&
            dependences.stride(offset_of(script.graph[read]), *columns) == 2);
  };
  if (!std::ranges::all_of(reads_under(script.graph, kernel, kernel.body()), is_near))
    return std::nullopt;

  const auto lanes = std::min(
      machine.lanes, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(columns->trips))));
  const int64_t vectors = blocks_in(columns->trips, lanes);
  const int64_t per_tile =
      blocks_in(vectors, blocks_in(vectors, std::min(machine.chains, columns->trips / lanes)));
  // More rows make up the independent sums that short ones lack.
  const DimList rows = without(kernel.kept, *columns);
  Names strip;
  if (!rows.empty() && 2 * per_tile <= machine.chains) {
    const int64_t height = even_block(rows.back().trips, 1, machine.chains / per_tile);
    strip = script.rename_and_split(rows.back().name, height, "ib", "row");
  }
  const Names jb = script.split(columns->name, per_tile * lanes, "jb", script.overlap());
  Names tile = script.rename_and_split(columns->name, lanes, "v", "lane");
  if (!strip.empty()) tile.insert(tile.begin(), strip.back());
  script.upcast(tile);
  script.order(jb + names_of(kernel.folded) + tile);
  return fmt::format("folds {} columns at a time", per_tile * lanes);
}

}  // namespace

Remark choose_for_column_fold(Script& script) {
  const Kernel& kernel = script.kernel();
  const Machine& machine = script.machine;
  // With few steps there are few rows to stream at once, so the sums can stay in registers.
  const bool is_short = trips_of(kernel.folded) <= 2 * machine.lanes;
  const Dependences& dependences = script.dependences();
  const auto columns = std::ranges::find_if(kernel.kept, [&](const Dim& dim) {
    return !kernel.folded.empty() && dim.trips >= machine.lanes &&
           dependences.depends(kernel.update, dim) && dependences.are_easy(kernel.body(), dim);
  });
  if (columns == kernel.kept.end() || (is_short && columns->trips % machine.lanes != 0)) {
    if (const Remark remark = fold_windows(script)) return remark;
    if (columns == kernel.kept.end()) return std::nullopt;
  }

  const int64_t block =
      even_block(columns->trips, machine.lanes,
                 is_short ? machine.chains * machine.lanes : machine.column_block);
  const Names jb = script.split(columns->name, block, "jb");
  script.order(jb + names_of(kernel.folded) + script.vectorize(columns->name));
  return fmt::format("folds {} columns at a time", block);
}

Remark choose_for_row_fold(Script& script) {
  const Kernel& kernel = script.kernel();
  const int64_t lanes = script.machine.lanes;
  if (kernel.folded.empty() || kernel.folded.back().trips < lanes ||
      !script.dependences().are_easy(kernel.body(), kernel.folded.back()))
    return std::nullopt;
  const auto rows = std::find_if(kernel.kept.rbegin(), kernel.kept.rend(),
                                 [&](const Dim& dim) { return dim.trips >= lanes; });
  const bool has_parts = is_unordered(script) && kernel.folded.back().trips >= 2 * lanes;
  if (rows != kernel.kept.rend())
    return has_parts ? fold_rows_in_parts(script, *rows) : fold_rows_in_order(script, *rows);
  return has_parts ? Remark(fold_one_row_in_parts(script)) : std::nullopt;
}

bool is_fast_on_one_row(const Script& script) {
  const Kernel& kernel = script.kernel();
  return !kernel.folded.empty() &&
         kernel.folded.back().trips >= script.machine.long_row * script.machine.lanes &&
         script.dependences().are_easy(kernel.body(), kernel.folded.back()) && is_unordered(script);
}

}  // namespace uir::tiler
