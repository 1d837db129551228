// A softmax or a norm goes over each row several times. As one launch with a block for each row, it
// reads the row from the device's memory once, and keeps all else in shared memory. What is one
// number for the row is computed by every thread, since none can skip its store.
#include <algorithm>

#include <fmt/core.h>

#include "schedule/choose/gpu.h"
#include "schedule/lower/lower.h"
#include "schedule/rows.h"

namespace uir::tiler {
namespace {

// How many elements or terms each kernel has in a row. 0 unless that is the same for all that have
// several, and a fold is among them.
int64_t row_length(const Graph& graph, Kernels kernels, const Rows& rows,
                   const std::set<NodeId>& temporaries) {
  std::set<int64_t> lengths;
  for (const Kernel& kernel : kernels) {
    const bool is_one_number = trips_of(kernel.kept) == rows.count;
    const auto is_temporary = [&](const Output& output) {
      return temporaries.contains(output.storage) && output.offset == kernel.kept.front().counter;
    };
    if (is_one_number ? !std::ranges::all_of(kernel.outputs, is_temporary) : kernel.folds())
      return 0;
    if (kernel.dims().size() > 2 || !can_repeat(graph, {&kernel, 1})) return 0;
    if (kernel.kept.size() == 2 && lead_of(graph, kernel).trips != rows.count) return 0;
    if (kernel.work() > rows.count) lengths.insert(kernel.work() / rows.count);
  }
  return lengths.size() == 1 && std::ranges::any_of(kernels, &Kernel::folds) ? *lengths.begin() : 0;
}

// The fewest that divide the row, since each merges the parts of all.
int64_t threads_for(const Machine& machine, int64_t length) {
  const int64_t least = std::max(machine.lanes, blocks_in(length, machine.elements_per_thread));
  for (const int64_t unit : {machine.lanes, int64_t{1}}) {
    for (int64_t threads = rounded_up(least, unit); threads <= machine.block_threads;
         threads += unit) {
      if (length % threads == 0) return threads;
    }
  }
  return 0;
}

}  // namespace

std::optional<Schedule> fuse_for_gpu(Kernels kernels, const std::set<NodeId>& own,
                                     const Machine& machine, const Surroundings& around) {
  const Graph& graph = around.graph;
  const std::optional<Rows> rows = find_rows(graph, around.bounds, kernels);
  const auto fails = [&](const Kernel& kernel) { return may_fail(graph, around.bounds, kernel); };
  if (!rows || !rows->suit_threads || std::ranges::any_of(kernels, fails)) return std::nullopt;
  const std::set<NodeId> temporaries = temporaries_among(graph, kernels, own);
  const int64_t length = row_length(graph, kernels, *rows, temporaries);
  const int64_t threads = length == 0 ? 0 : threads_for(machine, length);
  int64_t bytes = 0;
  for (NodeId storage : temporaries)
    bytes += rows->strides.at(storage) * bytes_of(graph[storage].dtype);
  if (threads == 0 || bytes > machine.row_bytes ||
      obstacle_to_one_launch(graph, kernels, temporaries) != nullptr)
    return std::nullopt;
  for (const Kernel& kernel : kernels) {
    if (!Dependences(graph, kernel).contiguous_dim()) return std::nullopt;
  }
  return Schedule{
      .fuse = Fuse{kernels.size(), 1, Tail::Peel, Axis::Global, threads},
      .remark = fmt::format("{} kernels are one launch, with a block of {} threads for each row",
                            kernels.size(), threads)};
}

Schedule choose_within_block(const GpuKernel& gpu) {
  const int64_t threads = gpu.around.block_threads;
  const DimList& folded = gpu.kernel.folded;
  const bool has_parts = !folded.empty() && folded.back().trips > threads &&
                         gpu.dependences.is_unordered(gpu.around.fast_math);
  const Dim along =
      has_parts ? folded.back() : gpu.dependences.contiguous_dim().value_or(gpu.kept.back());
  Grid grid{.local = {along.name}};
  grid.block = names_of(without(has_parts ? gpu.kernel.dims() : gpu.kept, along)) +
               Names{grid.split(along.name, threads, "b", Tail::Pad)};
  if (!has_parts) grid.thread = names_of(folded);
  const char* remark = has_parts          ? "is a fold in parts"
                       : along.trips == 1 ? "is done by every thread"
                                          : "is shared out among the threads";
  return grid.schedule(gpu, /*may_spool=*/has_parts, remark).value_or(Schedule{});
}

}  // namespace uir::tiler
