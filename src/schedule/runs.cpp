#include "schedule/runs.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "loops/nest/accesses.h"
#include "loops/nest/parallel.h"
#include "schedule/dependences.h"
#include "schedule/rows.h"

namespace uir::tiler {
namespace {

bool is_loop(const Graph& graph, const Statement& statement) {
  return graph[statement.node].op == Op::Range;
}

class Finder {
 public:
  Finder(Graph& graph, Bounds& bounds, const KernelSearch& search)
      : graph_(graph), bounds_(bounds), search_(search) {}

  // The block runs `repeats` times.
  std::vector<Part> find(const Block& block, bool in_thread, int64_t repeats) {
    std::vector<Part> parts;
    Run run{.in_thread = in_thread};
    for (const Statement& statement : block) {
      const bool is_constant = search_.constants.statements.contains(statement.node);
      if (is_constant && is_loop(graph_, statement)) decide(statement, "is done at compile time");
      const bool is_open = !is_constant && !is_gpu_loop(graph_, statement.node);
      const int64_t work = is_loop(graph_, statement) && is_open ? work_of(graph_, statement) : 0;
      const bool is_light = saturating_product(work, repeats) < search_.min_work;
      const bool is_tried = work > 0 && (!is_light || search_.finds_light_kernels);
      if (is_tried && add_kernels(statement, is_light, run)) continue;
      if (work > 0 && is_light) decide(statement, too_light(work, search_.min_work));
      parts.push_back({std::exchange(run, {.in_thread = in_thread}), &statement});
      if (!is_tried) continue;
      const Node& range = graph_[statement.node];
      const std::optional<int64_t> count = graph_.integer_value(range.operands[0]);
      if (search_.on_gpu && (!count || range.axis() == Axis::Thread)) continue;
      const int64_t trips = search_.on_gpu ? 1 : std::max<int64_t>(count.value_or(1), 1);
      parts.back().inside = find(statement.body, in_thread || range.axis() == Axis::Thread,
                                 saturating_product(repeats, trips));
    }
    parts.push_back({std::move(run)});
    return parts;
  }

 private:
  void add(Run& run, Kernel kernel, const Statement& statement, bool is_light) {
    for (NodeId storage : storage_read_by(graph_, kernel)) {
      if (search_.constants.storage.contains(storage)) kernel.constants.insert(storage);
    }
    run.signatures.push_back(signature_of(graph_, bounds_, kernel, run.in_thread));
    // Whether it can share a launch depends on who else uses its results.
    for (const Output& output : search_.on_gpu ? kernel.outputs : std::vector<Output>()) {
      if (graph_[output.storage].op == Op::Alloc)
        run.signatures.back().digest += search_.accesses.at(output.storage);
    }
    run.kernels.push_back(std::move(kernel));
    run.statements.push_back(&statement);
    run.is_light.push_back(is_light);
  }

  bool add_kernels(const Statement& loop, bool is_light, Run& run) {
    Recognized whole = recognize(graph_, loop, search_.accesses);
    if (whole.kernel) add(run, std::move(*whole.kernel), loop, is_light);
    if (whole.kernel || (!is_light && add_distributed(loop, run))) return true;
    if (!is_light) decide(loop, fmt::format("is not tiled as a whole: {}", whole.obstacle));
    return false;
  }

  // A loop whose trips keep to their own rows can run once for each loop in it. That finds the
  // matmul that clears a row and then adds to it.
  bool add_distributed(const Statement& loop, Run& run) {
    if (loop.body.size() < 2 || !keeps_to_own_rows(loop)) return false;
    std::vector<Kernel> kernels;
    for (const Statement& inner : loop.body) {
      if (!is_loop(graph_, inner)) return false;
      std::optional<Kernel> kernel =
          recognize(graph_, {loop.node, {inner}}, search_.accesses).kernel;
      if (!kernel) return false;
      kernels.push_back(std::move(*kernel));
    }
    for (size_t i = 0; i < kernels.size(); ++i)
      add(run, std::move(kernels[i]), loop.body[i], false);
    return true;
  }

  bool keeps_to_own_rows(const Statement& loop) {
    const std::set<NodeId> written = storage_written_by(graph_, loop);
    Slices slices(graph_, bounds_);
    const auto is_outside = [&](NodeId id) { return id < loop.node; };
    return std::ranges::all_of(accesses_in(graph_, loop), [&](NodeId id) {
      const NodeId storage = storage_of(graph_[id]);
      return !written.contains(storage) ||
             slices.add(storage, offset_of(graph_[id]), loop.node, 1, is_outside);
    });
  }

  void decide(const Statement& loop, std::string text) {
    search_.decisions.push_back({graph_[loop.node].origin, std::move(text)});
  }

  Graph& graph_;
  Bounds& bounds_;
  const KernelSearch& search_;
};

}  // namespace

std::vector<Part> find_kernels(Graph& graph, Bounds& bounds, const Block& body,
                               const KernelSearch& search) {
  return Finder(graph, bounds, search).find(body, false, 1);
}

int64_t work_of(const Graph& graph, const Statement& statement) {
  if (!is_loop(graph, statement)) return 1;
  int64_t inner = 1;
  for (const Statement& child : statement.body) inner = std::max(inner, work_of(graph, child));
  const int64_t trips = graph.integer_value(graph[statement.node].operands[0]).value_or(1);
  return saturating_product(inner, std::max<int64_t>(trips, 1));
}

std::string too_light(int64_t work, int64_t min_work) {
  return fmt::format("is left alone: its work of {} is below --min-work={}", work, min_work);
}

}  // namespace uir::tiler
