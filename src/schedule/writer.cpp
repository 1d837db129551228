#include "schedule/writer.h"

#include <algorithm>

#include "loops/nest/overlap.h"

namespace uir::tiler {
namespace {

constexpr int64_t kMostUnrolledVectors = 4;
// One index in so many may be done twice.
constexpr int64_t kIndicesPerWaste = 16;
constexpr int64_t kEagerIndicesPerWaste = 2;

}  // namespace

void repeat(Tiling& tiling, int64_t trips, const char* name, const AtIndex& body, Axis axis) {
  tiling.builder.loop(
      trips, name, [&](NodeId counter) { body(linear_form(tiling.graph, counter)); }, axis);
}

void in_blocks(Tiling& tiling, int64_t trips, int64_t block, const char* name, const AtBlock& body,
               Axis axis) {
  repeat(
      tiling, trips / block, name, [&](const Linear& index) { body(index * block, block); }, axis);
  if (trips % block != 0) body(Linear::of(trips - trips % block), trips % block);
}

bool wastes_little(const Tiling& tiling, int64_t trips, int64_t block) {
  const int64_t most = trips / (tiling.is_eager() ? kEagerIndicesPerWaste : kIndicesPerWaste);
  return trips >= block && (block - trips % block) % block <= most;
}

void in_overlapping_blocks(Tiling& tiling, int64_t trips, int64_t block, const char* name,
                           const AtBlock& body, Axis axis) {
  const int64_t slack = block - trips % block;
  if (axis != Axis::Loop || slack == block || !wastes_little(tiling, trips, block)) {
    in_blocks(tiling, trips, block, name, body, axis);
    return;
  }
  tiling.builder.loop(trips / block + 1, name, [&](NodeId counter) {
    Graph& graph = tiling.graph;
    const NodeId start = [&] {
      const OriginScope scope(graph, graph.origin().derived("start"));
      return start_of(graph, {counter, block, slack});
    }();
    body(Linear::atom(start), block);
  });
}

void in_lanes(Tiling& tiling, int64_t trips, const AtIndex& body) {
  const int64_t lanes = tiling.lanes();
  const Axis steps = trips / lanes <= kMostUnrolledVectors ? Axis::Upcast : Axis::Loop;
  in_blocks(
      tiling, trips, lanes, "v",
      [&](const Linear& start, int64_t size) {
        const auto at = [&](const Linear& lane) { body(start + lane); };
        repeat(tiling, size, "lane", at, size == lanes ? Axis::Upcast : Axis::Loop);
      },
      steps);
}

int64_t even_block(int64_t trips, int64_t least, int64_t most) {
  if (trips <= most) return trips;
  const int64_t largest = std::max(most / least, int64_t{1}) * least;
  for (int64_t block = largest; block * 2 >= largest && block > 0; block -= least) {
    if (trips % block == 0) return block;
  }
  return largest;
}

void Writer::in_loops(std::span<const Dim> loops, const std::function<void()>& body) {
  if (loops.empty()) {
    body();
    return;
  }
  const Dim& dim = loops.front();
  const auto kept = std::ranges::find(kernel_.kept, dim);
  const char* name =
      kept == kernel_.kept.end()
          ? folded_axis_name(std::ranges::find(kernel_.folded, dim) - kernel_.folded.begin())
          : kept_axis_name(kept - kernel_.kept.begin());
  repeat(tiling_, dim.trips, name, [&](const Linear& at) {
    bind(dim, at);
    in_loops(loops.subspan(1), body);
  });
}

NodeId Writer::value(NodeId expression) {
  Graph& graph = tiling_.graph;
  Replacements replaced = bound_;
  return substitute(graph, kernel_.first_node, expression, replaced,
                    [&](NodeId storage, const Linear& offset) {
                      const OriginScope scope(graph, graph.origin().derived());
                      return tiling_.builder.read(storage, build(graph, offset));
                    });
}

NodeId Writer::specialized(NodeId expression) {
  Graph& graph = tiling_.graph;
  Replacements replaced = bound_;
  return substitute(graph, kernel_.first_node, expression, replaced,
                    [&](NodeId storage, const Linear& offset) {
                      const NodeId at = [&] {
                        const OriginScope scope(graph, graph.origin().derived());
                        return build(graph, offset);
                      }();
                      return template_read(graph, storage, at);
                    });
}

Linear Writer::index(const Linear& form) {
  return linear_form(tiling_.graph, value(build(tiling_.graph, form)));
}

void Writer::update(const Scratch& accumulators, const Linear& at) {
  const OriginScope scope(tiling_.graph, tiling_.graph[kernel_.update].origin.derived());
  bind(kernel_.accumulator, accumulators.read(at));
  accumulators.write(at, value(kernel_.update));
}

// Every value is read before any is written, since an output may also be an input.
void Writer::write_outputs(NodeId accumulated) {
  if (kernel_.folds()) bind(kernel_.accumulator, accumulated);
  std::vector<NodeId> values;
  for (const Output& output : kernel_.outputs) values.push_back(value(output.value));
  for (size_t i = 0; i < values.size(); ++i) {
    const Output& output = kernel_.outputs[i];
    const NodeId offset = build(tiling_.graph, linear_form(tiling_.graph, value(output.offset)));
    tiling_.builder.write(output.storage, offset, values[i]);
  }
}

void Writer::write_plain() {
  in_loops(kernel_.kept, [&] { write_point(); });
}

void Writer::write_point() {
  if (!kernel_.folds()) {
    write_outputs();
    return;
  }
  const Scratch cell(tiling_, tiling_.graph[kernel_.update].dtype, 1, "acc");
  cell.write({}, value(kernel_.initial));
  in_loops(kernel_.folded, [&] { update(cell, {}); });
  write_outputs(cell.read({}));
}

Scratch Writer::transposed(NodeId expression, const Dim& across, const Linear& first_across,
                           const Dim& along, const Linear& first_along) {
  const int64_t lanes = tiling_.lanes();
  const Scratch square(tiling_, tiling_.graph[expression].dtype, lanes * lanes, "square");
  unbind(expression);
  repeat(
      tiling_, lanes, "row",
      [&](const Linear& row) {
        bind(across, first_across + row);
        in_lanes(tiling_, lanes, [&](const Linear& lane) {
          bind(along, first_along + lane);
          square.write(lane * lanes + row, value(expression));
        });
      },
      Axis::Upcast);
  return square;
}

}  // namespace uir::tiler
