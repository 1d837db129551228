// Neighbouring threads should touch neighbouring elements. So threads go along the output. A fold
// that reads along its own loop has them go along that if it has no order to keep, and otherwise
// takes its terms through shared memory.
#include "schedule/choose/gpu.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ir/limits.h"
#include "loops/nest/nest.h"

namespace uir::tiler {
namespace {

int64_t power_of_two_in(int64_t wanted, int64_t least, int64_t most) {
  return static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>(std::clamp(wanted, least, most))));
}

// The inputs that lie along the innermost folded loop.
std::vector<NodeId> inputs_along_fold(const GpuKernel& gpu) {
  const Graph& graph = gpu.around.graph;
  std::vector<NodeId> inputs = inputs_of(graph, gpu.kernel);
  std::erase_if(inputs, [&](NodeId id) {
    return graph[id].op != Op::Read ||
           gpu.dependences.stride(offset_of(graph[id]), gpu.kernel.folded.back()) != 1 ||
           (!gpu.kept.empty() && gpu.dependences.is_easy(id, gpu.kept.back()));
  });
  return inputs;
}

// Up to `local_dims` of the innermost dims become threads. Of the others, the `serial_dims`
// shortest stay plain loops, since the blocks can give the output only two digits.
Grid along_output(const GpuKernel& gpu, int64_t threads, size_t local_dims, size_t serial_dims) {
  Grid grid;
  DimList rest = gpu.kept;
  Names blocks;
  for (int64_t room = threads;
       !rest.empty() && room > 1 && blocks.empty() && grid.local.size() < local_dims;
       rest.pop_back()) {
    const Dim& dim = rest.back();
    const int64_t size = even_block(dim.trips, grid.local.empty() ? gpu.machine.lanes : 1, room);
    if (size < dim.trips) blocks = {grid.split(dim.name, size, "b")};
    grid.local.insert(grid.local.begin(), dim.name);
    room /= size;
  }
  while (grid.block.size() < serial_dims && !rest.empty()) {
    const auto shortest = std::ranges::min_element(rest, {}, &Dim::trips);
    grid.block.push_back(shortest->name);
    rest.erase(shortest);
  }
  grid.global = names_of(rest) + blocks;
  return grid;
}

// Calls add_folds(grid) on each way to deal the output out, until one is legal.
template <typename AddFolds>
std::optional<Schedule> spread(const GpuKernel& gpu, int64_t threads, const std::string& remark,
                               AddFolds add_folds) {
  for (size_t serial_dims = 0; serial_dims < gpu.kept.size(); ++serial_dims) {
    for (const size_t local_dims : {gpu.kept.size(), size_t{2}}) {
      Grid grid = along_output(gpu, threads, local_dims, serial_dims);
      add_folds(grid);
      if (auto schedule = grid.schedule(gpu, /*may_spool=*/false, remark)) return schedule;
    }
  }
  return std::nullopt;
}

std::optional<Schedule> thread_for_each_result(const GpuKernel& gpu) {
  const Machine& machine = gpu.machine;
  const int64_t threads = power_of_two_in(trips_of(gpu.kept) / machine.busy_blocks, machine.lanes,
                                          machine.block_threads);
  return spread(gpu, threads, "has a thread for each result",
                [&](Grid& grid) { grid.thread = names_of(gpu.kernel.folded); });
}

// An odd number of steps puts each thread's next term in another bank.
std::optional<Schedule> rows_through_shared_memory(const GpuKernel& gpu) {
  const int64_t steps = gpu.machine.lanes + 1;
  const std::vector<NodeId> inputs = inputs_along_fold(gpu);
  const Dim& fold = gpu.kernel.folded.back();
  if (inputs.empty() || inputs.size() > 2 || fold.trips < steps) return std::nullopt;
  return spread(gpu, gpu.machine.lanes,
                "is a fold by rows, a thread for each, through shared memory", [&](Grid& grid) {
                  grid.block = grid.block + names_of(without(gpu.kernel.folded, fold)) +
                               Names{grid.split(fold.name, steps, "b")};
                  grid.thread = {fold.name};
                  grid.stage(gpu, inputs, grid.local + grid.thread);
                });
}

std::optional<Schedule> block_for_each_result(const GpuKernel& gpu) {
  const Machine& machine = gpu.machine;
  const Dim& fold = gpu.kernel.folded.back();
  const int64_t results = trips_of(gpu.kept);
  const int64_t most_threads = fold.trips / machine.terms_per_thread;
  const bool is_wanted =
      !inputs_along_fold(gpu).empty() || results < machine.busy_blocks * machine.lanes;
  if (!is_wanted || most_threads < machine.lanes || fold.trips <= machine.lanes ||
      !gpu.dependences.is_unordered(gpu.around.fast_math))
    return std::nullopt;
  const bool is_busy = results >= machine.busy_blocks * machine.block_threads / machine.lanes;
  const int64_t threads = power_of_two_in(
      most_threads, machine.lanes,
      is_busy || fold.trips <= machine.block_threads ? machine.lanes : machine.block_threads);
  const int64_t blocks = std::min(most_threads / threads, machine.busy_blocks / results);
  Grid grid{.global = names_of(gpu.kept)};
  if (blocks > 1)
    grid.global.push_back(
        grid.split(fold.name, rounded_up(blocks_in(fold.trips, blocks), threads), "g", Tail::Pad));
  grid.block = names_of(without(gpu.kernel.folded, fold)) +
               Names{grid.split(fold.name, threads, "b", blocks > 1 ? Tail::Peel : Tail::Pad)};
  grid.local = {fold.name};
  return grid.schedule(gpu, /*may_spool=*/true,
                       fmt::format("is a fold in parts, on blocks of {} threads", threads));
}

}  // namespace

std::string Grid::split(const std::string& loop, int64_t size, const char* suffix, Tail tail) {
  splits.push_back({Split{loop, size, loop + suffix, loop, tail}});
  return loop + suffix;
}

void Grid::stage(const GpuKernel& gpu, NodeIds values, Names layout) {
  const std::vector<NodeId> inputs = inputs_of(gpu.around.graph, gpu.kernel);
  const std::vector<NodeId> wanted = nodes_under(gpu.around.graph, gpu.kernel, values);
  const Names outside = global + block;
  Stage step{.at = outside.empty() ? "" : outside.back(), .layout = std::move(layout)};
  for (size_t n = 0; n < inputs.size(); ++n) {
    if (std::ranges::count(wanted, inputs[n]) != 0)
      step.inputs.push_back(fmt::format("${}", n + 1));
  }
  if (!step.inputs.empty()) stages.push_back({std::move(step)});
}

std::optional<Schedule> Grid::schedule(const GpuKernel& gpu, bool may_spool,
                                       std::string remark) const {
  constexpr size_t kMostCopies = 2;
  // Padding makes a spool larger than the results, and other temporaries need room too.
  may_spool &=
      trips_of(gpu.kernel.kept) <= static_cast<int64_t>(limits::kScratchBytes / sizeof(float) / 2);
  Steps steps = splits;
  steps.push_back({Order{global + block + local + thread + upcast + mma}});
  for (const auto& [loops, axis] : {std::pair(global, Axis::Global),
                                    {local, mma.empty() ? Axis::Local : Axis::Warp},
                                    {upcast, Axis::Upcast},
                                    {mma, Axis::Mma}}) {
    if (!loops.empty()) steps.push_back({Bind{loops, axis}});
  }
  steps.insert(steps.end(), stages.begin(), stages.end());
  try {
    const LoopPlan plan = plan_loops(gpu.kernel, steps, gpu.around);
    size_t copies = 0;
    for (const StagePlan& stage : plan.stages) copies += stage.values.size();
    if (!plan.grid || (plan.grid->needs_spool && !may_spool) || copies > kMostCopies)
      return std::nullopt;
  } catch (const IllegalStep&) {
    return std::nullopt;
  }
  return Schedule{.steps = std::move(steps), .remark = std::move(remark)};
}

Schedule choose_for_gpu(const Kernel& kernel, const Machine& machine, const Surroundings& around) {
  GpuKernel gpu{kernel, machine, around, Dependences(around.graph, kernel), kernel.kept};
  const Linear output = linear_form(around.graph, kernel.outputs.front().offset);
  std::ranges::stable_sort(gpu.kept, std::greater(),
                           [&](const Dim& dim) { return output.scale_of(dim.counter); });
  if (around.block_threads != 0) return choose_within_block(gpu);
  for (const auto chooser : {choose_gpu_tiles, block_for_each_result, rows_through_shared_memory}) {
    if (auto schedule = kernel.folded.empty() ? std::nullopt : chooser(gpu)) return *schedule;
  }
  return thread_for_each_result(gpu).value_or(
      Schedule{.remark = "runs on one thread: its results cannot be shared out"});
}

}  // namespace uir::tiler
