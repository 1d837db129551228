#include "emit/emit.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "emit/c/entry_points.h"
#include "emit/cuda/file.h"
#include "emit/prepare/explain.h"
#include "ir/limits.h"
#include "loops/nest/parallel.h"

namespace uir {
namespace {

// CUDA allows 512 KiB, and nvcc needs some of that for itself.
constexpr int64_t kMostThreadBytes = 256 << 10;

// The host cannot read the device's memory, so it can only count to a constant.
std::string obstacle_to_launch(const Nest& nest, Bounds& bounds, const Statement& loop) {
  const Graph& graph = nest.program.graph;
  if (!emit::has_kernel(graph, loop)) return "";
  const Interval trips = bounds.of(graph[loop.node].operands[0]);
  if (trips.lo != trips.hi) return "its trip count is not a constant";
  if (graph[loop.node].axis() != Axis::Global) return "";
  const auto [shared, per_thread] = emit::bytes_of_kernel(nest, bounds, loop);
  if (per_thread > kMostThreadBytes)
    return fmt::format("each thread has {} bytes of its own, and can have {}", per_thread,
                       kMostThreadBytes);
  if (shared <= limits::kSharedBytes) return "";
  return fmt::format("it has {} bytes of shared memory, and a block can have {}", shared,
                     limits::kSharedBytes);
}

}  // namespace

EmittedC emit_cuda(Nest nest, const EmitOptions& options) {
  emit::require_free_name(options);
  const Graph& graph = nest.program.graph;
  Bounds bounds(graph);
  std::vector<Decision> given_up;
  make_plain(nest, [&](const Statement& loop) {
    const std::string obstacle = obstacle_to_launch(nest, bounds, loop);
    if (!obstacle.empty())
      given_up.push_back({graph[loop.node].origin, "runs on one thread: " + obstacle});
    return !obstacle.empty() || graph[loop.node].axis() == Axis::Thread;
  });

  Target target = options.target;
  target.fuses_unasked &= !options.has_harness;
  const emit::Plan plan(nest, target, options.fast_math);
  EmittedC cuda = emit::CudaFile(plan, options).print();
  if (options.explains) cuda.decisions = emit::decisions_in(plan);
  cuda.note = explain(nest.program, given_up);
  absl::StripTrailingAsciiWhitespace(&cuda.note);
  return cuda;
}

}  // namespace uir
