// A contraction has two kept loops, rows and columns, such that what the fold reads for a column is
// the same for every row. A tile of accumulators then stays in registers for the whole fold, and
// each operand that is loaded serves a whole row or column of the tile.
//
//   for each block of columns that fits in the second-level cache:
//     pack their operands into panels, in the order in which the tiles will want them
//     for each strip of rows, and each panel:
//       fold one tile
//
// Each accumulator still sees its terms in the original order.
#include <algorithm>

#include <fmt/core.h>

#include "loops/nest/nest.h"
#include "schedule/choose/script.h"

namespace uir::tiler {
namespace {

struct Roles {
  Dim rows;
  Dim columns;
  std::vector<NodeId> column_operands;  // depend on the column and not on the row
  std::vector<NodeId> row_operands;     // the other way round
};

std::optional<Roles> try_roles(const Dependences& dependences, const Dim& rows,
                               const Dim& columns) {
  Roles roles{rows, columns};
  const auto mixes = [&](NodeId id) {
    return dependences.depends(id, rows) && dependences.depends(id, columns);
  };
  for (NodeId operand : dependences.operands([&](NodeId id) { return !mixes(id); })) {
    if (mixes(operand)) return std::nullopt;
    if (dependences.depends(operand, columns)) roles.column_operands.push_back(operand);
    if (dependences.depends(operand, rows)) roles.row_operands.push_back(operand);
  }
  if (roles.column_operands.empty() || roles.row_operands.empty()) return std::nullopt;
  return roles;
}

// Prefers full vectors, a contiguous output, and many rows to share each panel.
std::optional<Roles> find_roles(const Script& script) {
  const Kernel& kernel = script.kernel();
  if (kernel.folded.empty()) return std::nullopt;
  std::optional<Roles> best;
  double best_score = 0;
  for (const Dim& columns : kernel.kept) {
    const auto filled = static_cast<double>(columns.trips) /
                        static_cast<double>(rounded_up(columns.trips, script.machine.lanes));
    const double contiguous = script.dependences().are_outputs_contiguous(columns) ? 1.5 : 1.0;
    for (const Dim& rows : without(kernel.kept, columns)) {
      const auto shared = static_cast<double>(rows.trips) / static_cast<double>(rows.trips + 4);
      if (filled * shared * contiguous <= best_score) continue;
      if (std::optional<Roles> roles = try_roles(script.dependences(), rows, columns)) {
        best = std::move(roles);
        best_score = filled * shared * contiguous;
      }
    }
  }
  return best;
}

class ContractionChooser {
 public:
  ContractionChooser(Script& script, Roles roles)
      : script_(script),
        machine_(script.machine),
        kernel_(script.kernel()),
        rows_(roles.rows),
        columns_(roles.columns),
        column_operands_(std::move(roles.column_operands)),
        width_(std::min(machine_.registers / 8 * machine_.lanes,
                        rounded_up(columns_.trips, machine_.lanes))),
        // A quarter of the registers is left for operands and products.
        height_(std::min({machine_.registers * 3 / 4 / (width_ / machine_.lanes),
                          machine_.most_rows, rows_.trips})) {
    const Dependences& dependences = script.dependences();
    for (const Dim& dim : without(without(kernel_.kept, rows_), columns_)) {
      const auto depends = [&](NodeId operand) { return dependences.depends(operand, dim); };
      (std::ranges::any_of(column_operands_, depends) ? batches_ : more_rows_).push_back(dim);
    }
    for (NodeId operand : roles.row_operands) {
      const bool is_direct = script.graph[operand].op == Op::Read &&
                             dependences.is_easy(operand, kernel_.folded.back());
      if (are_constant(script.graph, kernel_, {&operand, 1})) {
        constant_rows_.push_back(operand);
      } else if (!is_direct) {
        awkward_rows_.push_back(operand);
      }
    }
  }

  std::string choose() {
    block_fold();
    const bool may_overlap = fold_blocks_.empty() && machine_.tile_tail == Tail::Overlap &&
                             script_.overlap() == Tail::Overlap;
    const auto [block, block_tail] = column_block(may_overlap);
    const bool copies_rows = columns_.trips / block >= machine_.blocks_per_copy && can_copy_rows();

    Names outer = names_of(batches_);
    if (copies_rows || !fold_blocks_.empty()) outer = outer + bound_rows();
    const Names jb = script_.split(columns_.name, block, "jb", block_tail);
    const bool rows_overlap = may_overlap && wastes_little(machine_, rows_.trips, height_);
    const Names strip = script_.rename_and_split(rows_.name, height_, "ib", "row",
                                                 rows_overlap ? Tail::Overlap : Tail::Peel);
    const Names panel = script_.split(columns_.name, width_, "panel");
    const Names lanes = script_.vectorize(
        columns_.name, columns_.trips % machine_.lanes == 0 ? Tail::Peel : Tail::Pad);
    const Names row{strip[1]};
    const Names on_panels = names_of(more_rows_) + Names{strip[0]} + panel + fold_ + row + lanes;
    script_.upcast(row + lanes);
    script_.order(outer + jb + fold_blocks_ + on_panels);

    script_.pack(constant_rows_);
    script_.stage(column_operands_, on_panels.front(), panel + fold_ + Names{lanes[1]});
    if (copies_rows) {
      const Names layout = names_of(more_rows_) + row + names_of(kernel_.folded);
      script_.stage(awkward_rows_, (jb + on_panels).front(), layout);
    } else if (!panel.empty()) {
      // A row operand that jumps about is copied, since several panels will each go through it.
      script_.stage(awkward_rows_, panel.front(), fold_ + row, Steps{{Bind{row, Axis::Upcast}}});
    }
    script_.pad_only_if_legal();
    return fmt::format("is a contraction: {}x{} register tiles, {} columns packed at a time{}{}",
                       height_, width_, std::min(block, columns_.trips),
                       fold_blocks_.empty() ? "" : ", with the fold in blocks",
                       copies_rows ? ", with the row operand staged" : "");
  }

 private:
  // A long fold is done a block of steps at a time. The sums wait in memory in between.
  void block_fold() {
    const bool is_long = trips_of(kernel_.folded) > 2 * machine_.fold_block;
    Script::FoldBlocks fold = script_.block_fold(is_long ? machine_.fold_block : INT64_MAX);
    fold_blocks_ = std::move(fold.outer);
    fold_ = std::move(fold.inner);
    depth_ = fold.steps;
  }

  // How many columns are packed at a time.
  std::pair<int64_t, Tail> column_block(bool may_overlap) const {
    const int64_t whole = columns_.trips / width_ * width_;
    const int64_t most = machine_.second_cache / (depth_ * std::ssize(column_operands_));
    int64_t block = std::max(width_, even_block(whole, width_, most));
    if (machine_.tile_tail == Tail::Overlap) {
      for (int64_t size = block; may_overlap && size > 0; size -= width_) {
        if (wastes_little(machine_, columns_.trips, size)) return {size, Tail::Overlap};
      }
      while (whole % block != 0) block -= width_;
    }
    return {block, Tail::Peel};
  }

  // A copy of a block of rows may not be larger than what it is made from, or than the cache.
  bool can_copy_rows() const {
    const int64_t size = trips_of(joined(more_rows_, kernel_.folded));
    const auto is_as_large = [&](NodeId read) {
      return script_.graph[storage_of(script_.graph[read])].size() / rows_.trips >= size;
    };
    return !awkward_rows_.empty() &&
           size <= machine_.last_cache / std::min(rows_.trips, machine_.row_block) &&
           std::ranges::any_of(reads_under(script_.graph, kernel_, awkward_rows_), is_as_large);
  }

  // The loops that keep down how many rows have sums or copies at one time.
  Names bound_rows() {
    Names outer;
    while (!more_rows_.empty() && trips_of(more_rows_) > 2 * machine_.row_block / rows_.trips) {
      outer.push_back(more_rows_.front().name);
      more_rows_.erase(more_rows_.begin());
    }
    if (rows_.trips <= 2 * machine_.row_block) return outer;
    return outer +
           script_.split(rows_.name, even_block(rows_.trips, height_, machine_.row_block), "ic");
  }

  Script& script_;
  const Machine& machine_;
  const Kernel& kernel_;
  const Dim rows_;
  const Dim columns_;
  const std::vector<NodeId> column_operands_;
  std::vector<NodeId> awkward_rows_;  // row operands that a tile cannot read from where they are
  std::vector<NodeId> constant_rows_;
  const int64_t width_;
  const int64_t height_;
  DimList batches_;    // kept loops that need panels of their own
  DimList more_rows_;  // kept loops that share them
  Names fold_blocks_;  // the folded loops around the packing
  Names fold_;         // and those around the tile
  int64_t depth_ = 0;  // the trips of the latter
};

}  // namespace

Remark choose_for_contraction(Script& script) {
  std::optional<Roles> roles = find_roles(script);
  if (!roles) return std::nullopt;
  return ContractionChooser(script, std::move(*roles)).choose();
}

bool reuses_along(const Script& script, const Dim& dim) {
  const std::optional<Roles> roles = find_roles(script);
  return roles && std::ranges::none_of(roles->column_operands, [&](NodeId id) {
           return script.dependences().depends(id, dim);
         });
}

}  // namespace uir::tiler
