// A fold with constant operands: a layer of a network. They are packed at compile time, in the
// order in which the tiles will read them, so that a step copies nothing and reads them as one
// stream.
//
//   for each block of rows whose inputs fit in the second-level cache:
//     for each panel of the constants, and each strip of rows:
//       fold one tile
//
// The columns are the kept loop along which the constants vary. A product of one row has no rows.
#include <algorithm>

#include <fmt/core.h>

#include "loops/nest/nest.h"
#include "schedule/choose/script.h"

namespace uir::tiler {
namespace {

struct Tile {
  int64_t height;
  int64_t vectors;
};

class WeightsChooser {
 public:
  explicit WeightsChooser(Script& script)
      : script_(script),
        machine_(script.machine),
        kernel_(script.kernel()),
        dependences_(script.dependences()) {
    for (NodeId input : inputs_of(script.graph, kernel_))
      (are_constant(script.graph, kernel_, {&input, 1}) ? weights_ : others_).push_back(input);
  }

  Remark choose() {
    if (kernel_.folded.empty() || !find_columns()) return std::nullopt;
    for (const Dim& dim : without(kernel_.kept, columns_))
      (any_depends(weights_, dim) ? batches_ : rows_).push_back(dim);
    const Tile tile = best_tile();
    const int64_t width = tile.vectors * machine_.lanes;

    const bool by_panels = goes_by_panels();
    const Names blocks = by_panels ? block_rows(tile.height) : Names();
    const bool is_paced = by_panels && blocks.empty() && needs_pacing(tile);
    const Script::FoldBlocks fold = script_.block_fold(is_paced ? machine_.paced_steps : INT64_MAX);
    Names strips = names_of(rows_);
    Names row;
    if (!rows_.empty()) {
      const Names made = script_.rename_and_split(strips.back(), tile.height, "ib", "row");
      strips.back() = made[0];
      row = {made[1]};
    }
    const Names panel = script_.split(columns_.name, width, "panel");
    const Names lanes = script_.vectorize(
        columns_.name, columns_.trips % machine_.lanes == 0 ? Tail::Peel : Tail::Pad);
    script_.upcast(row + lanes);
    script_.order(names_of(batches_) + blocks +
                  (by_panels ? panel + fold.outer + strips : strips + panel) + fold.inner + row +
                  lanes);
    script_.pack(weights_);
    script_.pad_only_if_legal();
    return fmt::format("has its constants packed at compile time, for {}x{} register tiles",
                       tile.height, width);
  }

  std::optional<Dim> large_columns() {
    const bool is_large = !kernel_.folded.empty() && find_columns() && goes_by_panels();
    return is_large ? std::optional(columns_) : std::nullopt;
  }

 private:
  // Constants that stay in cache, or inputs that are not reused, leave no reason to.
  bool goes_by_panels() const {
    return trips_of(kernel_.folded) * columns_.trips > machine_.second_cache / 2 &&
           !any_depends(others_, columns_);
  }

  // A long panel would come from memory during the first strip, and from a far cache during each of
  // the others. So a few strips take the fold in short turns, with their sums in the first cache.
  bool needs_pacing(const Tile& tile) const {
    const int64_t rows = trips_of(rows_);
    const int64_t width = tile.vectors * machine_.lanes;
    return rows > tile.height && 2 * rows * width <= machine_.first_cache &&
           trips_of(kernel_.folded) * width > machine_.second_cache;
  }

  bool any_depends(NodeIds inputs, const Dim& dim) const {
    return std::ranges::any_of(inputs, [&](NodeId id) { return dependences_.depends(id, dim); });
  }

  // Results that must be scattered cost too much, unless the fold is long.
  bool find_columns() {
    const bool is_long = trips_of(kernel_.folded) >= machine_.steps_per_scatter;
    double best = 0;
    for (const Dim& dim : kernel_.kept) {
      const bool is_contiguous = dependences_.are_outputs_contiguous(dim);
      if (!any_depends(weights_, dim) || !dependences_.are_easy(others_, dim)) continue;
      if (!is_contiguous && !is_long && !any_depends(others_, dim)) continue;
      const double filled = static_cast<double>(dim.trips) /
                            static_cast<double>(rounded_up(dim.trips, machine_.lanes));
      const double score = filled * (is_contiguous ? 2 : 1);
      if (score > std::max(best, 0.5)) std::tie(best, columns_) = std::pair(score, dim);
    }
    return best > 0;
  }

  // Of one step of the fold. Two multiply-adds and two loads can start in a cycle.
  double cycles_of(int64_t height, int64_t vectors) const {
    if (height == 0 || vectors == 0) return 0;
    const int64_t loads = vectors + height * (any_depends(others_, columns_) ? vectors : 1);
    return static_cast<double>(std::max({height * vectors, loads, 2 * machine_.chains}) + 1) / 2;
  }

  // From the caches: rows may clash in the first, and a panel may not fit in the second. Other
  // things being equal, the usual width suits the most CPUs.
  double slowdown_of(const Tile& tile) const {
    const int64_t panel = trips_of(kernel_.folded) * tile.vectors * machine_.lanes;
    const bool is_reread = trips_of(rows_) > tile.height;
    return (tile.height > machine_.cache_ways ? 1.05 : 1) *
           (is_reread && panel > 3 * machine_.second_cache ? 1.1 : 1) *
           (tile.vectors == machine_.registers / 8 ? 1 : 1.03);
  }

  Tile best_tile() const {
    const int64_t rows = rows_.empty() ? 1 : rows_.back().trips;
    const int64_t all = blocks_in(columns_.trips, machine_.lanes);
    // An operand needs a register, and so does a product that is not fused.
    const int64_t registers = machine_.registers - (script_.surroundings.fast_math ? 1 : 2);
    Tile best{1, 1};
    double least = HUGE_VAL;
    for (int64_t v = 1; v <= std::min(all, 2 * machine_.chains); ++v) {
      // Panels of whole cache lines share none of the output's with their neighbours.
      if (v < all && v * machine_.lanes % machine_.cache_line != 0 &&
          v * machine_.lanes > machine_.cache_line)
        continue;
      for (int64_t h = 1; h <= std::min(rows, machine_.most_rows); ++h) {
        if (h * v + std::min(h, v) > registers) continue;
        const int64_t panels = all / v;
        const int64_t strips = rows / h;
        const auto strip = [&](int64_t height) {
          return static_cast<double>(panels) * cycles_of(height, v) + cycles_of(height, all % v);
        };
        const double cycles =
            (static_cast<double>(strips) * strip(h) + strip(rows % h)) * slowdown_of({h, v});
        if (cycles < least) std::tie(least, best) = std::pair(cycles, Tile{h, v});
      }
    }
    return best;
  }

  // The loops over blocks of rows. Those that are whole leave `rows_`.
  Names block_rows(int64_t height) {
    const int64_t all_rows = trips_of(rows_);
    int64_t elements = 0;  // that the rows read
    for (NodeId read : reads_under(script_.graph, kernel_, others_)) {
      elements += std::min(script_.graph[storage_of(script_.graph[read])].size(),
                           saturating_product(all_rows, trips_of(kernel_.folded)));
    }
    const int64_t most =
        std::max(machine_.second_cache / (elements / all_rows + 1), machine_.rows_per_stream);
    Names blocks;
    while (rows_.size() > 1 && trips_of(rows_) / rows_.front().trips > most) {
      blocks.push_back(rows_.front().name);
      rows_.erase(rows_.begin());
    }
    if (trips_of(rows_) <= most * 3 / 2) return blocks;
    const Dim& outer = rows_.front();
    const int64_t unit = rows_.size() == 1 ? height : 1;
    const int64_t count = blocks_in(trips_of(rows_), most);
    const int64_t size = rounded_up(blocks_in(outer.trips, count), unit);
    return blocks + script_.split(outer.name, even_block(outer.trips, unit, size), "ic");
  }

  Script& script_;
  const Machine& machine_;
  const Kernel& kernel_;
  const Dependences& dependences_;
  std::vector<NodeId> weights_;
  std::vector<NodeId> others_;
  Dim columns_{};
  DimList batches_;  // the other kept loops along which the constants vary
  DimList rows_;     // and those that share them
};

}  // namespace

Remark choose_for_weights(Script& script) { return WeightsChooser(script).choose(); }

std::optional<Dim> columns_of_large_weights(const Script& script) {
  Script copy = script;
  return WeightsChooser(copy).large_columns();
}

}  // namespace uir::tiler
