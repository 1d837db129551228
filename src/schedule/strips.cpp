#include "schedule/strips.h"

#include <algorithm>
#include <bit>

#include "loops/nest/parallel.h"
#include "schedule/lower/lower.h"
#include "schedule/runs.h"

namespace uir::tiler {
namespace {

class StripMiner {
 public:
  StripMiner(Nest& nest, const TileOptions& options)
      : options_(options),
        graph_(nest.program.graph),
        builder_(nest),
        bounds_(graph_),
        accesses_(count_accesses(graph_, nest.body)) {}

  Block run(const Block& body) && {
    write(body);
    return std::move(builder_).finish();
  }

 private:
  void write(const Block& block) {
    for (const Statement& statement : block) {
      if (statement.body.empty() || is_gpu_loop(graph_, statement.node)) {
        builder_.append(statement);
      } else if (!write_in_strips(statement)) {
        builder_.begin_loop(statement.node);
        write(statement.body);
        builder_.end_loop();
      }
    }
  }

  // Longest first. Each has enough work to be tiled.
  Shape strip_sizes(const Statement& loop) {
    const int64_t least_work = std::max({options_.min_work, options_.plain_below, int64_t{1}});
    const auto fewest = static_cast<int64_t>(
        std::bit_ceil(static_cast<uint64_t>((least_work - 1) / work_of(graph_, loop) + 1)));
    const int64_t ratio = options_.machine.strip_ratio;
    if (fewest > INT32_MAX) return {};
    const int64_t shorter = std::max(fewest, ratio);
    Shape sizes{shorter * ratio, shorter};
    std::erase_if(sizes, [&](int64_t size) { return size > bounds_.of(loop.node).hi + 1; });
    return sizes;
  }

  bool write_in_strips(const Statement& loop) {
    const NodeId trips = graph_[loop.node].operands[0];
    if (graph_.integer_value(trips)) return false;
    Shape sizes = strip_sizes(loop);
    if (sizes.empty()) return false;
    const std::optional<Kernel> kernel = recognize(graph_, loop, accesses_, sizes.front()).kernel;
    // The loop is the first that the kernel has, and it must not be folded.
    if (!kernel || kernel->kept.empty() ||
        std::ranges::min(kernel->dims(), {}, &Dim::counter) != kernel->kept.front())
      return false;

    const OriginScope scope(graph_, graph_[loop.node].origin.derived("strip"));
    const int64_t most = bounds_.of(loop.node).hi + 1;
    const NodeId all = graph_.apply(Op::Max, {trips, graph_.integer(0)});
    NodeId left = all;
    sizes.push_back(1);
    for (const int64_t size : sizes) {
      const NodeId strip = graph_.range(graph_.apply(Op::Div, {left, graph_.integer(size)}));
      const Linear start = Linear::atom(strip) * size + Linear::atom(all) - Linear::atom(left);
      // This changes no value. It lets intervals prove what they proved of the whole loop.
      const NodeId bounded =
          graph_.apply(Op::Mod, {graph_.apply(Op::Max, {build(graph_, start), graph_.integer(0)}),
                                 graph_.integer(most - size + 1)});
      builder_.begin_loop(strip);
      write_plain(*kernel, size, bounded);
      builder_.end_loop();
      left = graph_.apply(Op::Mod, {all, graph_.integer(size)});
    }
    return true;
  }

  void write_plain(const Kernel& kernel, int64_t size, NodeId start) {
    const Dim& rows = kernel.kept.front();
    const Choose never;
    int64_t bodies_left = 1;
    ConstantCopies none;
    Steps plain;
    lower(
        {.builder = builder_,
         .bounds = bounds_,
         .choose = never,
         .bodies_left = bodies_left,
         .constant_copies = none},
        slice(graph_, kernel, rows, template_dim(graph_, size, rows.name), Linear::atom(start), {}),
        plain);
  }

  const TileOptions& options_;
  Graph& graph_;
  Builder builder_;
  Bounds bounds_;
  const AccessCounts accesses_;
};

}  // namespace

void strip_mine(Nest& nest, const TileOptions& options) {
  const Graph& graph = nest.program.graph;
  bool is_needed = false;
  for_each_statement(nest.body, [&](NodeId id) {
    is_needed |= graph[id].op == Op::Range && !graph.integer_value(graph[id].operands[0]);
  });
  if (is_needed) nest.body = StripMiner(nest, options).run(nest.body);
}

}  // namespace uir::tiler
