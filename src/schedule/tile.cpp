// The whole pass. Each loop nest with enough work is recognized as a kernel (recognize.h). Kernels
// that feed each other are fused by rows (fusion.h), and each is written by the strategy that suits
// it (strategies.h). A loop that is no kernel stays as it is, and the loops in it are tried.
#include "schedule/tile.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "loops/nest/accesses.h"
#include "schedule/fusion.h"
#include "schedule/recognize.h"
#include "schedule/strategies.h"

namespace uir {
namespace tiler {
namespace {

bool is_loop(const Graph& graph, const Statement& statement) {
  return graph[statement.node].op == Op::Range;
}

// How often the busiest statement runs. A trip count that is not known counts as one.
int64_t work_of(const Graph& graph, const Statement& statement) {
  if (!is_loop(graph, statement)) return 1;
  int64_t inner = 1;
  for (const Statement& child : statement.body) inner = std::max(inner, work_of(graph, child));
  const int64_t trips = graph.integer_value(graph[statement.node].operands[0]).value_or(1);
  return saturating_product(inner, std::max<int64_t>(trips, 1));
}

class Tiler {
 public:
  Tiler(Nest& nest, const TileOptions& options)
      : nest_(nest),
        graph_(nest.program.graph),
        builder_(nest),
        bounds_(graph_),
        tiling_{graph_, builder_, bounds_, options},
        accesses_(count_accesses(graph_, nest.body)) {}

  std::vector<Decision> run() && {
    set_aside_lightest();
    tile_block(nest_.body);
    nest_.body = std::move(builder_).finish();
    return std::move(decisions_);
  }

 private:
  // Consecutive kernels, and the statements that they came from.
  struct Run {
    std::vector<Kernel> kernels;
    Block statements;
  };

  void set_aside_lightest() {
    std::vector<std::pair<int64_t, NodeId>> by_work;
    for (const Statement& statement : nest_.body) {
      if (is_loop(graph_, statement))
        by_work.emplace_back(-work_of(graph_, statement), statement.node);
    }
    std::ranges::sort(by_work);
    for (size_t i = tiling_.options.most_nests; i < by_work.size(); ++i)
      set_aside_.insert(by_work[i].second);
  }

  void tile_block(const Block& block) {
    Run run;
    for (const Statement& statement : block) {
      const bool is_heavy = is_loop(graph_, statement) && is_worth_trying(statement);
      if (is_heavy && add_kernels(statement, run)) continue;
      write_run(std::exchange(run, {}));
      if (!is_heavy) {
        builder_.append(statement);
        continue;
      }
      builder_.begin_loop(statement.node);
      tile_block(statement.body);
      builder_.end_loop();
    }
    write_run(run);
  }

  bool is_worth_trying(const Statement& loop) {
    const int64_t work = work_of(graph_, loop);
    if (work < tiling_.options.min_work) {
      decide(loop, fmt::format("is left alone: its work of {} is below --min-work={}", work,
                               tiling_.options.min_work));
      return false;
    }
    if (!set_aside_.contains(loop.node)) return true;
    decide(loop, "is left alone: the C would pass --max-bytes");
    return false;
  }

  bool add_kernels(const Statement& loop, Run& run) {
    Recognized whole = recognize(graph_, loop, accesses_);
    if (whole.kernel) {
      run.kernels.push_back(std::move(*whole.kernel));
      run.statements.push_back(loop);
      return true;
    }
    if (add_distributed(loop, run)) return true;
    decide(loop, fmt::format("is not tiled as a whole: {}", whole.obstacle));
    return false;
  }

  // A loop whose trips keep to their own rows can run once for each loop in it. That finds the
  // matmul that clears a row and then adds to it.
  bool add_distributed(const Statement& loop, Run& run) {
    if (loop.body.size() < 2 || !keeps_to_own_rows(loop)) return false;
    std::vector<Kernel> kernels;
    for (const Statement& inner : loop.body) {
      if (!is_loop(graph_, inner)) return false;
      std::optional<Kernel> kernel = recognize(graph_, {loop.node, {inner}}, accesses_).kernel;
      if (!kernel) return false;
      kernels.push_back(std::move(*kernel));
    }
    for (size_t i = 0; i < kernels.size(); ++i) {
      run.kernels.push_back(std::move(kernels[i]));
      run.statements.push_back(loop.body[i]);
    }
    return true;
  }

  bool keeps_to_own_rows(const Statement& loop) {
    const std::set<NodeId> written = storage_written_by(graph_, loop);
    Slices slices(tiling_);
    const auto is_outside = [&](NodeId id) { return id < loop.node; };
    return std::ranges::all_of(accesses_in(graph_, loop), [&](NodeId id) {
      const NodeId storage = storage_of(graph_[id]);
      return !written.contains(storage) ||
             slices.add(storage, offset_of(graph_[id]), loop.node, 1, is_outside);
    });
  }

  void write_run(const Run& run) {
    for (size_t first = 0; first < run.kernels.size();) {
      const std::span<const Kernel> rest = std::span(run.kernels).subspan(first);
      const size_t count = fusable_prefix(tiling_, rest);
      write_group(rest.first(count), std::span(run.statements).subspan(first, count));
      first += count;
    }
  }

  void write_group(std::span<const Kernel> kernels, std::span<const Statement> statements) {
    std::set<NodeId> own;
    for (const auto& [storage, count] : count_accesses(graph_, statements)) {
      if (graph_[storage].op == Op::Alloc && count == accesses_.at(storage)) own.insert(storage);
    }
    const OriginScope scope(graph_, kernels.back().origin);
    std::vector<std::string> outcomes;
    builder_.as_one_statement([&] { outcomes = write_together(tiling_, kernels, own); });
    for (size_t i = 0; i < kernels.size(); ++i)
      decisions_.push_back({kernels[i].origin, outcomes[i]});
  }

  void decide(const Statement& loop, std::string text) {
    decisions_.push_back({graph_[loop.node].origin, std::move(text)});
  }

  Nest& nest_;
  Graph& graph_;
  Builder builder_;
  Bounds bounds_;
  Tiling tiling_;
  AccessCounts accesses_;
  std::set<NodeId> set_aside_;
  std::vector<Decision> decisions_;
};

}  // namespace
}  // namespace tiler

bool has_heavy_loops(const Nest& nest, const TileOptions& options) {
  const Graph& graph = nest.program.graph;
  return std::ranges::any_of(nest.body, [&](const Statement& statement) {
    return tiler::is_loop(graph, statement) && tiler::work_of(graph, statement) >= options.min_work;
  });
}

std::vector<Decision> tile(Nest& nest, const TileOptions& options) {
  return tiler::Tiler(nest, options).run();
}

}  // namespace uir
