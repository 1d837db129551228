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

#include "schedule/roles.h"
#include "schedule/strategies.h"

namespace uir::tiler {
namespace {

constexpr int64_t kPanelBytes = 256 * 1024;
// A fold of more than two such blocks is done a block at a time, so that some panels still fit.
constexpr int64_t kFoldBlock = 1024;
constexpr int64_t kEagerFoldBlock = 64;
// Each size of block has its own code, so short C puts up with much longer panels.
constexpr int64_t kShortCodeFoldBlock = 32 * 1024;
constexpr int64_t kMostRows = 12;
// With this many blocks of columns, one copy of a row operand is cheaper than strips for each.
constexpr int64_t kBlocksForStaging = 3;

// Whether a tile can read this row operand from where it is.
bool is_direct(const Graph& graph, const Kernel& kernel, const Survey& survey, NodeId operand) {
  return graph[operand].op == Op::Read && survey.is_easy(operand, kernel.folded.back());
}

int64_t tile_width(const Tiling& tiling, const Roles& roles) {
  return std::min(tiling.options.target.registers / 8 * tiling.lanes(),
                  rounded_up(roles.columns.trips, tiling.lanes()));
}

// How many columns are packed at a time.
int64_t column_block(const Tiling& tiling, const Kernel& kernel, const Roles& roles) {
  const int64_t width = tile_width(tiling, roles);
  const int64_t column_bytes = trips_of(kernel.folded) * 4 * std::ssize(roles.column_operands);
  const int64_t most = tiling.is_eager() ? 2 * width : kPanelBytes / column_bytes;
  return std::max(width, even_block(roles.columns.trips / width * width, width, most));
}

// Then the kernel need only run once, before the loop over blocks of rows.
bool is_same_for_every_block(const Tiling& tiling, const Kernel& kernel) {
  if (tiling.block_loop == kNoNode || tiling.block_loop != tiling.builder.open_loop()) return false;
  return std::ranges::none_of(
      Survey(tiling.graph, kernel).nodes_under(kernel.roots()), [&](NodeId id) {
        const Node& node = tiling.graph[id];
        return id == tiling.block_loop ||
               (node.op == Op::Read && tiling.block_outputs.contains(storage_of(node)));
      });
}

class Contraction {
 public:
  Contraction(Tiling& tiling, const Kernel& kernel, const Survey& survey, Roles roles)
      : tiling_(tiling),
        graph_(tiling.graph),
        kernel_(kernel),
        survey_(survey),
        roles_(std::move(roles)),
        writer_(tiling, kernel),
        overlaps_(tiling.options.short_code && can_repeat(graph_, {&kernel, 1})) {
    for (const Dim& dim : without(without(kernel.kept, roles_.rows), roles_.columns)) {
      const auto depends = [&](NodeId operand) { return survey.depends(operand, dim); };
      (std::ranges::any_of(roles_.column_operands, depends) ? batches_ : more_rows_).push_back(dim);
    }
  }

  std::string write() {
    const int64_t width = tile_width(tiling_, roles_);
    const Split split = split_columns(width);
    writer_.in_loops(batches_, [&] {
      (overlaps_ ? in_overlapping_blocks : in_blocks)(
          tiling_, split.whole, split.block, "jb",
          [&](const Linear& left, int64_t size) {
            write_block({left, size / width, width, width});
          },
          Axis::Loop);
      if (const int64_t rest = roles_.columns.trips - split.whole; rest > 0) {
        write_block({Linear::of(split.whole), 1, rest, rounded_up(rest, tiling_.lanes())});
      }
    });
    return fmt::format("is a contraction: {}x{} register tiles, {} columns packed at a time",
                       tile_height(width), width, split.block);
  }

 private:
  // Some panels side by side. Only at the right edge are they padded.
  struct Columns {
    Linear left;
    int64_t panels;
    int64_t used;
    int64_t width;
  };
  struct Split {
    int64_t whole;  // columns that go in panels of the full width
    int64_t block;  // how many of those are packed at a time
  };
  struct Packed {
    NodeId operand;
    Scratch scratch;
  };

  Split split_columns(int64_t width) const {
    const int64_t all = roles_.columns.trips;
    const int64_t whole = all / width * width;
    int64_t block = column_block(tiling_, kernel_, roles_);
    if (!tiling_.options.short_code) return {whole, block};
    for (int64_t size = block; overlaps_ && size > 0; size -= width) {
      if (wastes_little(tiling_, all, size)) return {all, size};
    }
    while (whole % block != 0) block -= width;
    return {whole, block};
  }

  // A quarter of the registers is left for operands and products.
  int64_t tile_height(int64_t width) const {
    const int64_t accumulators = tiling_.options.target.registers * 3 / 4;
    return std::min({accumulators / (width / tiling_.lanes()), kMostRows, roles_.rows.trips});
  }

  void write_block(const Columns& columns) {
    panels_.clear();
    for (NodeId operand : roles_.column_operands)
      panels_.push_back({operand, pack_columns(operand, columns)});
    writer_.in_loops(more_rows_, [&] {
      (overlaps_ ? in_overlapping_blocks : in_blocks)(
          tiling_, roles_.rows.trips, tile_height(columns.width), "ib",
          [&](const Linear& top, int64_t height) {
            pack_rows(top, height, columns.panels);
            repeat(tiling_, columns.panels, "panel",
                   [&](const Linear& panel) { write_tile(top, height, columns, panel); });
          },
          Axis::Loop);
    });
  }

  // Packing is a kernel too, so it gets vectors, or transposes, as its operand needs.
  Scratch pack_columns(NodeId operand, const Columns& columns) {
    const int64_t depth = trips_of(kernel_.folded);
    const Scratch packed(tiling_, graph_[operand].dtype, columns.panels * depth * columns.width,
                         "panels");
    const Dim panel = template_dim(graph_, columns.panels);
    const Dim lane = template_dim(graph_, columns.used);
    const Linear start = Linear::atom(panel.counter) * columns.width + Linear::atom(lane.counter);
    const Linear at =
        (Linear::atom(panel.counter) * depth + position_in(kernel_.folded)) * columns.width +
        Linear::atom(lane.counter);
    writer_.bind(roles_.columns, columns.left + start);
    for (const Dim& dim : kernel_.folded) writer_.unbind(dim.counter);
    Kernel packing{kernel_.origin, kernel_.first_node, joined(kernel_.folded, {panel, lane})};
    packing.outputs = {{packed.storage(), build(graph_, at), writer_.specialized(operand)}};
    const auto pack = [&] { write_kernel(tiling_, packing); };
    is_same_for_every_block(tiling_, packing) ? tiling_.builder.before_open_loop(pack) : pack();
    return packed;
  }

  // A row operand that jumps about is copied, if several panels will each go through it.
  void pack_rows(const Linear& top, int64_t height, int64_t panels) {
    strips_.clear();
    for (NodeId operand : roles_.row_operands) {
      if (is_direct(graph_, kernel_, survey_, operand) || panels == 1) continue;
      const Scratch strip(tiling_, graph_[operand].dtype, trips_of(kernel_.folded) * height,
                          "strip");
      writer_.in_loops(kernel_.folded, [&] {
        each_row(top, height, [&](const Linear& row) {
          strip.write(step() * height + row, writer_.value(operand));
        });
      });
      strips_.push_back({operand, strip});
    }
  }

  Linear step() { return writer_.index(position_in(kernel_.folded)); }

  void each_row(const Linear& top, int64_t height, const AtIndex& body, Axis axis = Axis::Upcast) {
    repeat(
        tiling_, height, "row",
        [&](const Linear& row) {
          writer_.bind(roles_.rows, top + row);
          body(row);
        },
        axis);
  }

  void write_tile(const Linear& top, int64_t height, const Columns& columns, const Linear& panel) {
    const DType dtype = graph_[kernel_.update].dtype;
    const int64_t width = columns.width;
    const auto each_cell = [&](int64_t across,
                               const std::function<void(const Linear&, const Linear&)>& body,
                               Axis rows = Axis::Upcast) {
      each_row(
          top, height,
          [&](const Linear& row) {
            in_lanes(tiling_, across, [&](const Linear& column) {
              writer_.bind(roles_.columns, columns.left + panel * width + column);
              body(row, column);
            });
          },
          across == width ? rows : Axis::Loop);
    };
    // Registers hold only whole vectors, so a padded tile goes in and out through memory.
    const auto copied = [&](const Scratch& from, const char* name) {
      const Scratch to(tiling_, dtype, height * width, name);
      each_cell(width, [&](const Linear& row, const Linear& column) {
        to.write(row * width + column, from.read(row * width + column));
      });
      return to;
    };

    const bool starts_padded =
        columns.used < width && survey_.depends(kernel_.initial, roles_.columns);
    Scratch tile(tiling_, dtype, height * width, starts_padded ? "edge" : "acc");
    each_cell(starts_padded ? columns.used : width, [&](const Linear& row, const Linear& column) {
      tile.write(row * width + column, writer_.value(kernel_.initial));
    });
    if (starts_padded) tile = copied(tile, "acc");

    writer_.in_loops(kernel_.folded, [&] {
      each_cell(width, [&](const Linear& row, const Linear& column) {
        const Linear in_panel = (panel * trips_of(kernel_.folded) + step()) * width + column;
        for (const Packed& packed : panels_)
          writer_.bind(packed.operand, packed.scratch.read(in_panel));
        for (const Packed& packed : strips_)
          writer_.bind(packed.operand, packed.scratch.read(step() * height + row));
        writer_.update(tile, row * width + column);
      });
    });
    for (const Packed& packed : panels_) writer_.unbind(packed.operand);
    for (const Packed& packed : strips_) writer_.unbind(packed.operand);

    const bool is_ragged = columns.used < width || survey_.contiguous_dim() != roles_.columns;
    if (is_ragged) tile = copied(tile, "edge");
    each_cell(
        columns.used,
        [&](const Linear& row, const Linear& column) {
          writer_.write_outputs(tile.read(row * width + column));
        },
        is_ragged ? Axis::Loop : Axis::Upcast);
  }

  Tiling& tiling_;
  Graph& graph_;
  const Kernel& kernel_;
  const Survey& survey_;
  Roles roles_;
  Writer writer_;
  bool overlaps_;    // a last tile steps back over its neighbour, to need no code of its own
  Loops batches_;    // kept loops that need panels of their own
  Loops more_rows_;  // kept loops that share them
  std::vector<Packed> panels_;
  std::vector<Packed> strips_;
};

// Does the fold a block of steps at a time. The sums wait in memory in between, and go on from
// there, so their order is unchanged.
std::string write_in_fold_blocks(Tiling& tiling, const Kernel& kernel, const Dim& columns,
                                 int64_t steps) {
  Graph& graph = tiling.graph;
  const Scratch sums(tiling, graph[kernel.update].dtype, trips_of(kernel.kept), "sums");
  const NodeId at = build(graph, position_in(joined(without(kernel.kept, columns), {columns})));
  Kernel outside{kernel.origin, kernel.first_node, kernel.kept};
  outside.outputs = {{sums.storage(), at, kernel.initial}};
  write_kernel(tiling, outside);

  Kernel part = kernel;
  part.initial = template_read(graph, sums.storage(), at);
  part.outputs = {{sums.storage(), at, kernel.accumulator}};
  const Dim& outermost = kernel.folded.front();
  const int64_t block =
      even_block(outermost.trips, 1, steps / (trips_of(kernel.folded) / outermost.trips));
  std::string outcome;
  in_blocks(tiling, outermost.trips, block, "kb", [&](const Linear& first, int64_t size) {
    const std::string done = write_kernel(tiling, slice(graph, part, outermost, first, size));
    if (outcome.empty()) outcome = done;
  });

  Writer finisher(tiling, kernel);
  finisher.bind(kernel.accumulator, part.initial);
  outside.outputs = kernel.outputs;
  for (Output& output : outside.outputs) output.value = finisher.specialized(output.value);
  write_kernel(tiling, outside);
  return outcome + ", with the fold in blocks";
}

// Computes the row operands that are not direct into row-major copies, and returns the kernel that
// reads those instead. A copy may not be larger than what it is made from.
std::optional<Kernel> stage_row_operands(Tiling& tiling, const Kernel& kernel, const Survey& survey,
                                         const Roles& roles) {
  Graph& graph = tiling.graph;
  Writer rewriter(tiling, kernel);
  rewriter.bind(kernel.accumulator, kernel.accumulator);
  bool has_staged = false;
  for (NodeId operand : roles.row_operands) {
    if (is_direct(graph, kernel, survey, operand)) continue;
    Kernel copying{kernel.origin, kernel.first_node, joined(kernel.kept, kernel.folded)};
    std::erase_if(copying.kept, [&](const Dim& dim) { return !survey.depends(operand, dim); });
    const int64_t size = trips_of(copying.kept);
    const auto is_as_large = [&](NodeId read) {
      return graph[storage_of(graph[read])].size() >= size;
    };
    if (std::ranges::none_of(survey.reads_under({&operand, 1}), is_as_large)) continue;
    const Scratch copy(tiling, graph[operand].dtype, size, "staged");
    const NodeId at = build(graph, position_in(copying.kept));
    copying.outputs = {{copy.storage(), at, operand}};
    write_kernel(tiling, copying);
    rewriter.bind(operand, template_read(graph, copy.storage(), at));
    has_staged = true;
  }
  if (!has_staged) return std::nullopt;
  Kernel staged = kernel;
  staged.update = rewriter.specialized(kernel.update);
  return staged;
}

}  // namespace

Outcome write_contraction(Tiling& tiling, const Kernel& kernel) {
  const Survey survey(tiling.graph, kernel);
  std::optional<Roles> roles = find_roles(tiling, kernel, survey);
  if (!roles) return std::nullopt;
  const int64_t block = tiling.options.short_code ? kShortCodeFoldBlock
                        : tiling.is_eager()       ? kEagerFoldBlock
                                                  : kFoldBlock;
  if (trips_of(kernel.folded) > 2 * block)
    return write_in_fold_blocks(tiling, kernel, roles->columns, block);
  const int64_t blocks = roles->columns.trips / column_block(tiling, kernel, *roles);
  if (blocks >= kBlocksForStaging && !tiling.options.short_code) {
    if (const std::optional<Kernel> staged = stage_row_operands(tiling, kernel, survey, *roles))
      return write_kernel(tiling, *staged) + ", with the row operand staged";
  }
  return Contraction(tiling, kernel, survey, std::move(*roles)).write();
}

bool reuses_along(Tiling& tiling, const Kernel& kernel, const Dim& dim) {
  if (!kernel.folds()) return false;
  const Survey survey(tiling.graph, kernel);
  const std::optional<Roles> roles = find_roles(tiling, kernel, survey);
  return roles && std::ranges::none_of(roles->column_operands,
                                       [&](NodeId id) { return survey.depends(id, dim); });
}

}  // namespace uir::tiler
