// A kernel without a fold runs in vectors along the loop in which its output is contiguous. A read
// that is contiguous along some other loop is fetched a square at a time and transposed.
#include <algorithm>

#include <fmt/core.h>

#include "schedule/strategies.h"

namespace uir::tiler {
namespace {

// A block of squares reads whole cache lines and writes long runs, on few enough pages.
constexpr int64_t kTransposeBlock = 256;
constexpr int64_t kCacheLine = 16;
// Rows that are a multiple of this far apart compete for the same few places in a cache.
constexpr int64_t kClashingStride = 128;

class Transposer {
 public:
  Transposer(Tiling& tiling, const Kernel& kernel, Dim columns, Dim rows,
             std::vector<NodeId> crossing)
      : tiling_(tiling),
        kernel_(kernel),
        writer_(tiling, kernel),
        columns_(columns),
        rows_(rows),
        crossing_(std::move(crossing)) {}

  void write() {
    const int64_t lanes = tiling_.lanes();
    const int64_t height = rows_.trips / lanes * lanes;
    const int64_t width = columns_.trips / lanes * lanes;
    const int64_t tall = even_block(height, lanes, kCacheLine);
    const int64_t wide = even_block(width, lanes, block_width());
    writer_.in_loops(without(without(kernel_.kept, rows_), columns_), [&] {
      in_blocks(tiling_, width, wide, "jb", [&](const Linear& left, int64_t across) {
        in_blocks(tiling_, height, tall, "ib",
                  [&](const Linear& top, int64_t down) { write_block(top, down, left, across); });
      });
      write_edge(0, height, width);
      write_edge(height, rows_.trips - height, 0);
    });
  }

 private:
  // Reading a few long rows from end to end is fastest, unless the writes that go with it clash.
  int64_t block_width() const {
    const Linear offset = linear_form(tiling_.graph, kernel_.outputs.front().offset);
    const bool clashes = offset.scale_of(rows_.counter) % kClashingStride == 0;
    return clashes || rows_.trips < kTransposeBlock ? kTransposeBlock : kCacheLine;
  }

  void write_block(const Linear& top, int64_t down, const Linear& left, int64_t across) {
    const int64_t lanes = tiling_.lanes();
    repeat(tiling_, across / lanes, "j", [&](const Linear& j) {
      repeat(tiling_, down / lanes, "i",
             [&](const Linear& i) { write_square(top + i * lanes, left + j * lanes); });
    });
  }

  void write_square(const Linear& top, const Linear& left) {
    const int64_t lanes = tiling_.lanes();
    std::vector<Scratch> squares;
    for (NodeId read : crossing_)
      squares.push_back(writer_.transposed(read, columns_, left, rows_, top));
    repeat(
        tiling_, lanes, "row",
        [&](const Linear& row) {
          writer_.bind(rows_, top + row);
          in_lanes(tiling_, lanes, [&](const Linear& lane) {
            writer_.bind(columns_, left + lane);
            for (size_t i = 0; i < squares.size(); ++i)
              writer_.bind(crossing_[i], squares[i].read(row * lanes + lane));
            writer_.write_outputs();
          });
        },
        Axis::Upcast);
    for (NodeId read : crossing_) writer_.unbind(read);
  }

  // From column `left` to the last.
  void write_edge(int64_t top, int64_t down, int64_t left) {
    if (left == columns_.trips) return;
    repeat(tiling_, down, "i", [&](const Linear& i) {
      repeat(tiling_, columns_.trips - left, "j", [&](const Linear& j) {
        writer_.bind(rows_, i + Linear::of(top));
        writer_.bind(columns_, j + Linear::of(left));
        writer_.write_outputs();
      });
    });
  }

  Tiling& tiling_;
  const Kernel& kernel_;
  Writer writer_;
  Dim columns_;
  Dim rows_;
  std::vector<NodeId> crossing_;
};

bool has_math(const Graph& graph, const Survey& survey, const Kernel& kernel) {
  return std::ranges::any_of(survey.nodes_under(kernel.roots()),
                             [&](NodeId id) { return is_math(graph[id].op); });
}

}  // namespace

Outcome write_elementwise(Tiling& tiling, const Kernel& kernel) {
  const Survey survey(tiling.graph, kernel);
  const std::optional<Dim> columns = survey.contiguous_dim();
  if (!columns || columns->trips < tiling.lanes()) return std::nullopt;
  std::vector<NodeId> awkward = survey.reads_under(kernel.roots());
  std::erase_if(awkward, [&](NodeId read) { return survey.is_easy(read, *columns); });

  for (const Dim& rows : kernel.kept) {
    const auto runs_along_rows = [&](NodeId read) {
      return survey.stride(offset_of(tiling.graph[read]), rows) == 1;
    };
    if (awkward.empty() || rows.trips < tiling.lanes() ||
        !std::ranges::all_of(awkward, runs_along_rows))
      continue;
    Transposer(tiling, kernel, *columns, rows, awkward).write();
    return fmt::format("is transposed in squares of {0}x{0}", tiling.lanes());
  }

  // Gathering lanes one by one pays only if there is much to do with them.
  const bool is_heavy = has_math(tiling.graph, survey, kernel);
  if (!awkward.empty() && !is_heavy && !tiling.is_eager()) return std::nullopt;
  const int64_t wide = tiling.lanes() * tiling.options.target.interleaved_vectors();
  const int64_t interleaved =
      is_heavy && tiling.options.target.has_vector_types ? columns->trips / wide * wide : 0;
  // The last few go in one more vector, which steps back over the one before it.
  const int64_t ragged =
      can_repeat(tiling.graph, {&kernel, 1}) ? columns->trips % tiling.lanes() : 0;
  Writer writer(tiling, kernel);
  writer.in_loops(without(kernel.kept, *columns), [&] {
    const AtIndex write = [&](const Linear& at) {
      writer.bind(*columns, at);
      writer.write_outputs();
    };
    repeat(tiling, interleaved / wide, "v", [&](const Linear& v) {
      repeat(
          tiling, wide, "lane", [&](const Linear& lane) { write(v * wide + lane); }, Axis::Upcast);
    });
    const auto write_from = [&](int64_t first, int64_t count) {
      in_lanes(tiling, count, [&](const Linear& at) { write(at + Linear::of(first)); });
    };
    write_from(interleaved, columns->trips - interleaved - ragged);
    if (ragged > 0) write_from(columns->trips - tiling.lanes(), tiling.lanes());
  });
  return fmt::format("runs in vectors of {}{}", tiling.lanes(),
                     interleaved > 0 ? ", several in step" : "");
}

}  // namespace uir::tiler
