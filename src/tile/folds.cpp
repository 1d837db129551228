// Folds without reuse, which read each element once. What matters is which way their reads run.
#include "nest/fold.h"

#include <algorithm>

#include <fmt/core.h>

#include "tile/strategies.h"

namespace uir::tiler {
namespace {

// Accumulators for so many columns stay in the first-level cache while whole rows stream past.
constexpr int64_t kColumnBlock = 1024;
// Independent chains of vectors, enough to hide the latency of an add.
constexpr int64_t kChains = 4;

bool are_reads_easy(const Survey& survey, const Kernel& kernel, const Dim& dim) {
  const std::vector<NodeId> reads = survey.reads_under({&kernel.update, 1});
  return std::ranges::all_of(reads, [&](NodeId read) { return survey.is_easy(read, dim); });
}

// The term of an update `accumulator OP term`, if OP gives the same result in any order.
std::optional<NodeId> unordered_term(const Tiling& tiling, const Survey& survey,
                                     const Kernel& kernel) {
  const Node& update = tiling.graph[kernel.update];
  const bool is_exact =
      update.dtype == DType::I32 && (update.op == Op::Add || update.op == Op::Mul);
  const bool may_round =
      update.dtype == DType::F32 && update.op == Op::Add && tiling.options.fast_math;
  if (update.dtype == DType::Bool || (update.op != Op::Max && !is_exact && !may_round))
    return std::nullopt;
  for (size_t i = 0; i < 2; ++i) {
    const NodeId term = update.operands[1 - i];
    if (update.operands[i] == kernel.accumulator && !survey.uses_accumulator(term)) return term;
  }
  return std::nullopt;
}

// One square of rows, folded in order. The rows are the lanes, so each sum keeps its own order.
void fold_rows_in_lanes(Tiling& tiling, const Kernel& kernel, Writer& writer, const Dim& rows,
                        const Linear& top, const std::vector<NodeId>& terms) {
  const int64_t lanes = tiling.lanes();
  const Dim& along = kernel.folded.back();
  const Scratch sums(tiling, tiling.graph[kernel.update].dtype, lanes, "acc");
  const auto each_row = [&](const AtIndex& body) {
    in_lanes(tiling, lanes, [&](const Linear& lane) {
      writer.bind(rows, top + lane);
      body(lane);
    });
  };
  each_row([&](const Linear& lane) { sums.write(lane, writer.value(kernel.initial)); });
  writer.in_loops(without(kernel.folded, along), [&] {
    in_blocks(tiling, along.trips, lanes, "kb", [&](const Linear& first, int64_t size) {
      std::vector<Scratch> squares;
      for (size_t i = 0; size == lanes && i < terms.size(); ++i)
        squares.push_back(writer.transposed(terms[i], rows, top, along, first));
      repeat(
          tiling, size, "step",
          [&](const Linear& step) {
            writer.bind(along, first + step);
            each_row([&](const Linear& lane) {
              for (size_t i = 0; i < squares.size(); ++i)
                writer.bind(terms[i], squares[i].read(step * lanes + lane));
              writer.update(sums, lane);
            });
          },
          size == lanes ? Axis::Upcast : Axis::Loop);
      for (NodeId term : terms) writer.unbind(term);
    });
  });
  each_row([&](const Linear& lane) { writer.write_outputs(sums.read(lane)); });
}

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

Outcome write_unordered_fold(Tiling& tiling, const Kernel& kernel) {
  Graph& graph = tiling.graph;
  const Survey survey(graph, kernel);
  const Dim& along = kernel.folded.back();
  const std::optional<NodeId> term = unordered_term(tiling, survey, kernel);
  const int64_t lanes = tiling.lanes();
  if (!term || along.trips < 2 * lanes || !are_reads_easy(survey, kernel, along))
    return std::nullopt;

  const Node& update = graph[kernel.update];
  const int64_t width = lanes * std::min(kChains, along.trips / lanes / 2);
  const auto fold_into = [&](const Scratch& into, const Linear& at, NodeId value) {
    into.write(at, graph.apply(update.op, {into.read(at), value}));
  };
  Writer writer(tiling, kernel);
  writer.in_loops(kernel.kept, [&] {
    const Scratch parts(tiling, update.dtype, width, "parts");
    const Scratch total(tiling, update.dtype, 1, "acc");
    total.write({}, writer.value(kernel.initial));
    in_lanes(tiling, width, [&](const Linear& at) {
      parts.write(at, graph.constant(identity_of(update.op, update.dtype)));
    });
    writer.in_loops(without(kernel.folded, along), [&] {
      const int64_t in_vectors = along.trips / lanes * lanes;
      in_blocks(tiling, in_vectors, width, "kb", [&](const Linear& first, int64_t size) {
        in_lanes(tiling, size, [&](const Linear& at) {
          writer.bind(along, first + at);
          writer.update(parts, at);
        });
      });
      repeat(tiling, along.trips - in_vectors, "k", [&](const Linear& at) {
        writer.bind(along, at + Linear::of(in_vectors));
        writer.update(total, {});
      });
    });
    const Scratch last(tiling, update.dtype, lanes, "lanes");
    in_lanes(tiling, lanes, [&](const Linear& at) {
      NodeId value = parts.read(at);
      for (int64_t next = lanes; next < width; next += lanes)
        value = graph.apply(update.op, {value, parts.read(at + Linear::of(next))});
      last.write(at, value);
    });
    repeat(tiling, lanes, "lane", [&](const Linear& at) { fold_into(total, {}, last.read(at)); });
    writer.write_outputs(total.read({}));
  });
  return fmt::format("is folded in {} interleaved parts, since {}", width,
                     update.op == Op::Add && update.dtype == DType::F32
                         ? "--fast-math allows that"
                         : "its order does not matter");
}

Outcome write_ordered_fold(Tiling& tiling, const Kernel& kernel) {
  const Survey survey(tiling.graph, kernel);
  const int64_t lanes = tiling.lanes();
  const Dim& along = kernel.folded.back();
  const auto rows = std::find_if(kernel.kept.rbegin(), kernel.kept.rend(),
                                 [&](const Dim& dim) { return dim.trips >= lanes; });
  if (rows == kernel.kept.rend() || along.trips < lanes || !are_reads_easy(survey, kernel, along))
    return std::nullopt;

  std::vector<NodeId> terms = survey.operands([](NodeId) { return true; });
  std::erase_if(terms, [&](NodeId term) {
    return !survey.depends(term, *rows) || !survey.depends(term, along);
  });
  Writer writer(tiling, kernel);
  writer.in_loops(without(kernel.kept, *rows), [&] {
    in_blocks(tiling, rows->trips, lanes, "ib", [&](const Linear& top, int64_t size) {
      if (size == lanes) {
        fold_rows_in_lanes(tiling, kernel, writer, *rows, top, terms);
        return;
      }
      repeat(tiling, size, "i", [&](const Linear& row) {
        writer.bind(*rows, top + row);
        writer.write_point();
      });
    });
  });
  return fmt::format("folds {} rows at a time, transposed so that each keeps its order", lanes);
}

}  // namespace uir::tiler
