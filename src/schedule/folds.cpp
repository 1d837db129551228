// Folds without reuse, which read each element once. What matters is which way their reads run.
#include <algorithm>

#include <fmt/core.h>

#include "loops/nest/fold.h"
#include "schedule/strategies.h"

namespace uir::tiler {
namespace {

// Accumulators for so many columns stay in the first-level cache while whole rows stream past.
constexpr int64_t kColumnBlock = 1024;
// Independent chains of vectors, enough to hide the latency of an add.
constexpr int64_t kChains = 4;
// A row of so many vectors pays for folding its last vector one lane at a time.
constexpr int64_t kLongRow = 32;

bool are_reads_easy(const Survey& survey, const Kernel& kernel, const Dim& dim) {
  const std::vector<NodeId> reads = survey.reads_under({&kernel.update, 1});
  return std::ranges::all_of(reads, [&](NodeId read) { return survey.is_easy(read, dim); });
}

// Whether the update is `accumulator OP term`, for an OP that may be done in any order.
bool is_unordered(const Tiling& tiling, const Survey& survey, const Kernel& kernel) {
  const Node& update = tiling.graph[kernel.update];
  const bool is_exact =
      update.dtype == DType::I32 && (update.op == Op::Add || update.op == Op::Mul);
  const bool may_round =
      update.dtype == DType::F32 && update.op == Op::Add && tiling.options.fast_math;
  if (update.dtype == DType::Bool || (update.op != Op::Max && !is_exact && !may_round))
    return false;
  const auto uses = [&](NodeId operand) { return survey.uses_accumulator(operand); };
  return std::ranges::count(update.operands, kernel.accumulator) == 1 &&
         std::ranges::count_if(update.operands, uses) == 1;
}

// Folds whose reads run along the folded loop.
class RowFolder {
 public:
  RowFolder(Tiling& tiling, const Kernel& kernel, const Survey& survey)
      : tiling_(tiling),
        kernel_(kernel),
        survey_(survey),
        writer_(tiling, kernel),
        update_(tiling.graph[kernel.update]),
        along_(kernel.folded.back()),
        lanes_(tiling.lanes()),
        in_vectors_(along_.trips / lanes_ * lanes_),
        is_unordered_(is_unordered(tiling, survey, kernel)) {}

  Outcome write() {
    if (in_vectors_ == 0 || !are_reads_easy(survey_, kernel_, along_)) return std::nullopt;
    const auto rows = std::find_if(kernel_.kept.rbegin(), kernel_.kept.rend(),
                                   [&](const Dim& dim) { return dim.trips >= lanes_; });
    if (rows != kernel_.kept.rend()) {
      write_rows(*rows);
      return fmt::format(
          "folds {} rows at a time, {}", lanes_,
          is_unordered_ ? "each in interleaved parts" : "transposed so that each keeps its order");
    }
    if (!has_parts()) return std::nullopt;
    writer_.in_loops(kernel_.kept, [&] { write_row_in_parts(); });
    return "is folded in interleaved parts";
  }

 private:
  bool has_parts() const { return is_unordered_ && in_vectors_ >= 2 * lanes_; }
  NodeId folded(NodeId a, NodeId b) const { return tiling_.graph.apply(update_.op, {a, b}); }

  Scratch empty_parts(int64_t rows, int64_t width) const {
    const Scratch parts(tiling_, update_.dtype, rows * width, "parts");
    const NodeId identity = tiling_.graph.constant(identity_of(update_.op, update_.dtype));
    repeat(
        tiling_, rows, "row",
        [&](const Linear& row) {
          in_lanes(tiling_, width,
                   [&](const Linear& at) { parts.write(row * width + at, identity); });
        },
        Axis::Upcast);
    return parts;
  }

  // The steps that do not fill a vector.
  void each_last_step(const std::function<void()>& body) {
    repeat(tiling_, along_.trips - in_vectors_, "k", [&](const Linear& step) {
      writer_.bind(along_, step + Linear::of(in_vectors_));
      body();
    });
  }

  // One vector of ordered sums is one chain of adds. Unless the transposes take as long as that
  // chain, as they do with 16 lanes, a second vector fills its waits.
  void write_rows(const Dim& rows) {
    const int64_t most = lanes_ * (is_unordered_ || lanes_ > 8 ? 1 : 2);
    writer_.in_loops(without(kernel_.kept, rows), [&] {
      in_blocks(tiling_, rows.trips, most, "ib", [&](const Linear& top, int64_t size) {
        const int64_t in_vectors = size / lanes_ * lanes_;
        if (in_vectors > 0) write_rows_as_lanes(rows, top, in_vectors);
        repeat(tiling_, size - in_vectors, "i", [&](const Linear& row) {
          writer_.bind(rows, top + row + Linear::of(in_vectors));
          has_parts() ? write_row_in_parts() : writer_.write_point();
        });
      });
    });
  }

  // Each row's result is a lane of a vector. Reads are across that, so something is transposed:
  // every square of terms if their order matters, and else only the partial results.
  void write_rows_as_lanes(const Dim& rows, const Linear& top, int64_t height) {
    const Scratch sums(tiling_, update_.dtype, height, "acc");
    const auto each_row = [&](const AtIndex& body) {
      in_lanes(tiling_, height, [&](const Linear& lane) {
        writer_.bind(rows, top + lane);
        body(lane);
      });
    };
    each_row([&](const Linear& lane) { sums.write(lane, writer_.value(kernel_.initial)); });
    writer_.in_loops(without(kernel_.folded, along_), [&] {
      if (is_unordered_) {
        const Scratch parts = transposed_parts(rows, top);
        each_step([&](const Linear& step) {
          each_row([&](const Linear& lane) {
            const NodeId so_far = sums.read(lane);
            sums.write(lane, folded(so_far, parts.read(step * lanes_ + lane)));
          });
        });
      } else {
        fold_squares(rows, top, height, sums);
      }
      each_last_step([&] { each_row([&](const Linear& lane) { writer_.update(sums, lane); }); });
    });
    each_row([&](const Linear& lane) { writer_.write_outputs(sums.read(lane)); });
  }

  // A row's cache line is finished before other rows can push it out.
  void fold_squares(const Dim& rows, const Linear& top, int64_t height, const Scratch& sums) {
    const int64_t length = height > lanes_ && in_vectors_ % (2 * lanes_) == 0 ? 2 * lanes_ : lanes_;
    repeat(tiling_, in_vectors_ / length, "kb", [&](const Linear& block) {
      repeat(
          tiling_, height / lanes_, "v",
          [&](const Linear& group) {
            repeat(
                tiling_, length / lanes_, "half",
                [&](const Linear& half) {
                  fold_square(rows, top, group * lanes_, block * length + half * lanes_, sums);
                },
                Axis::Upcast);
          },
          Axis::Upcast);
    });
  }

  void each_step(const AtIndex& body) { repeat(tiling_, lanes_, "step", body, Axis::Upcast); }

  Scratch transposed_parts(const Dim& rows, const Linear& top) {
    const auto each_cell = [&](const std::function<void(const Linear&, const Linear&)>& body) {
      repeat(
          tiling_, lanes_, "row",
          [&](const Linear& row) {
            in_lanes(tiling_, lanes_, [&](const Linear& lane) { body(row, lane); });
          },
          Axis::Upcast);
    };
    const Scratch parts = empty_parts(lanes_, lanes_);
    repeat(tiling_, in_vectors_ / lanes_, "kb", [&](const Linear& block) {
      each_cell([&](const Linear& row, const Linear& lane) {
        writer_.bind(rows, top + row);
        writer_.bind(along_, block * lanes_ + lane);
        writer_.update(parts, row * lanes_ + lane);
      });
    });
    const Scratch square(tiling_, update_.dtype, lanes_ * lanes_, "square");
    each_cell([&](const Linear& row, const Linear& lane) {
      square.write(lane * lanes_ + row, parts.read(row * lanes_ + lane));
    });
    return square;
  }

  void fold_square(const Dim& rows, const Linear& top, const Linear& first_row,
                   const Linear& first_step, const Scratch& sums) {
    std::vector<std::pair<NodeId, Scratch>> squares;
    for (NodeId term : survey_.operands([](NodeId) { return true; })) {
      if (!survey_.depends(term, rows) || !survey_.depends(term, along_)) continue;
      squares.emplace_back(term,
                           writer_.transposed(term, rows, top + first_row, along_, first_step));
    }
    each_step([&](const Linear& step) {
      writer_.bind(along_, first_step + step);
      in_lanes(tiling_, lanes_, [&](const Linear& lane) {
        writer_.bind(rows, top + first_row + lane);
        for (const auto& [term, square] : squares)
          writer_.bind(term, square.read(step * lanes_ + lane));
        writer_.update(sums, first_row + lane);
      });
    });
    for (const auto& [term, square] : squares) writer_.unbind(term);
  }

  void write_row_in_parts() {
    const int64_t width = lanes_ * std::min(kChains, in_vectors_ / lanes_ / 2);
    const Scratch total(tiling_, update_.dtype, 1, "acc");
    total.write({}, writer_.value(kernel_.initial));
    const Scratch parts = empty_parts(1, width);
    writer_.in_loops(without(kernel_.folded, along_), [&] {
      in_blocks(tiling_, in_vectors_, width, "kb", [&](const Linear& first, int64_t size) {
        in_lanes(tiling_, size, [&](const Linear& at) {
          writer_.bind(along_, first + at);
          writer_.update(parts, at);
        });
      });
      each_last_step([&] { writer_.update(total, {}); });
    });
    const Scratch last(tiling_, update_.dtype, lanes_, "lanes");
    in_lanes(tiling_, lanes_, [&](const Linear& at) {
      NodeId value = parts.read(at);
      for (int64_t next = lanes_; next < width; next += lanes_)
        value = folded(value, parts.read(at + Linear::of(next)));
      last.write(at, value);
    });
    repeat(tiling_, lanes_, "lane", [&](const Linear& at) {
      const NodeId so_far = total.read({});
      total.write({}, folded(so_far, last.read(at)));
    });
    writer_.write_outputs(total.read({}));
  }

  Tiling& tiling_;
  const Kernel& kernel_;
  const Survey& survey_;
  Writer writer_;
  const Node& update_;
  Dim along_;
  int64_t lanes_;
  int64_t in_vectors_;  // the trips of `along_` that fill vectors
  bool is_unordered_;
};

}  // namespace

Outcome write_column_fold(Tiling& tiling, const Kernel& kernel) {
  const Survey survey(tiling.graph, kernel);
  const auto columns = std::ranges::find_if(kernel.kept, [&](const Dim& dim) {
    return dim.trips >= tiling.lanes() && survey.depends(kernel.update, dim) &&
           are_reads_easy(survey, kernel, dim);
  });
  if (columns == kernel.kept.end()) return std::nullopt;

  // With few steps there are few rows to stream at once, so the sums can stay in registers.
  const bool is_short = trips_of(kernel.folded) <= 2 * tiling.lanes();
  const int64_t block = even_block(columns->trips, tiling.lanes(),
                                   is_short ? kChains * tiling.lanes() : kColumnBlock);
  Writer writer(tiling, kernel);
  writer.in_loops(without(kernel.kept, *columns), [&] {
    in_blocks(tiling, columns->trips, block, "jb", [&](const Linear& left, int64_t width) {
      const Scratch sums(tiling, tiling.graph[kernel.update].dtype, width, "acc");
      const auto each_column = [&](const AtIndex& body) {
        in_lanes(tiling, width, [&](const Linear& at) {
          writer.bind(*columns, left + at);
          body(at);
        });
      };
      each_column([&](const Linear& at) { sums.write(at, writer.value(kernel.initial)); });
      writer.in_loops(kernel.folded,
                      [&] { each_column([&](const Linear& at) { writer.update(sums, at); }); });
      each_column([&](const Linear& at) { writer.write_outputs(sums.read(at)); });
    });
  });
  return fmt::format("folds {} columns at a time, in vectors of {}", block, tiling.lanes());
}

bool is_fast_on_one_row(Tiling& tiling, const Kernel& kernel) {
  if (kernel.folded.empty()) return false;
  const Survey survey(tiling.graph, kernel);
  const Dim& along = kernel.folded.back();
  return along.trips >= (tiling.is_eager() ? 2 : kLongRow) * tiling.lanes() &&
         are_reads_easy(survey, kernel, along) && is_unordered(tiling, survey, kernel);
}

Outcome write_row_fold(Tiling& tiling, const Kernel& kernel) {
  const Survey survey(tiling.graph, kernel);
  return RowFolder(tiling, kernel, survey).write();
}

}  // namespace uir::tiler
