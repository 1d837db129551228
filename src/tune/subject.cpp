#include "tune/subject.h"

#include <algorithm>

#include "driver/pipeline.h"
#include "driver/size_limit.h"
#include "ir/copy.h"
#include "ir/error.h"
#include "loops/nest/parts.h"
#include "run/native/native_run.h"
#include "tune/stopwatch.h"

namespace uir::tuner {

Subject::Subject(const Program& program, const PassOptions& options)
    : loops_(run_passes(copy_of(program), options,
                        [](const Pass& pass, PassResult&) { return pass.name != "rangeify"; })),
      rendering_(options.render),
      tiling_(rendering_.tile_options(loops_.header)) {
  const Target& target = rendering_.target_for(loops_.header);
  const Target& native = target_named("native");
  if (target.is_gpu || target.lanes > native.lanes)
    throw UsageError("schedules are timed on this CPU, which is not of the target " +
                     std::string(target.name));
  if (loops_.header.dialect != Dialect::Classic && has_varying_trips(split(copy_of(loops_))))
    throw UsageError("a program whose trip counts vary is not tiled, so it has no schedules");
  rendering_.max_bytes = 0;
  rendering_.emit = {
      .has_vector_fallback = false, .weights_apart = loops_.has_constants(), .profiles = true};
}

TiledNest Subject::tiled_by(TileOptions options, const tiler::ScheduleFile* file) const {
  if (file != nullptr) options.given = std::make_shared<tiler::ScheduleFile>(*file);
  TiledNest tiling{split(copy_of(loops_)).kernel};
  tiling.tiled = tile(tiling.nest, options);
  return tiling;
}

Entries Subject::chosen_by(const tiler::Machine& machine) const {
  TileOptions options = tiling_;
  options.machine = machine;
  const TiledNest tiling = tiled_by(options, nullptr);
  return entries_of(tiling.nest, tiling.tiled, nullptr);
}

Entries Subject::following(const tiler::ScheduleFile& file) const {
  const TiledNest tiling = tiled_by(tiling_, &file);
  return entries_of(tiling.nest, tiling.tiled, &file);
}

Contender Subject::build(const Entries& entries, double seconds) const {
  const tiler::ScheduleFile file = as_file(entries);
  TiledNest tiling = tiled_by(tiling_, &file);
  Entries used = entries_of(tiling.nest, tiling.tiled, &file);
  std::map<NodeId, NodeId> place_of_loop;
  for (const Statement& statement : tiling.nest.body)
    place_of_loop[statement.node] = place_of(statement, tiling.tiled);

  const EmittedC c = emit_within_limit(std::move(tiling.nest), rendering_);
  std::vector<NodeId> places;
  places.reserve(c.kernels.size());
  for (const KernelFacts& kernel : c.kernels) places.push_back(place_of_loop.at(kernel.loop));
  const std::shared_ptr<char> weights = aligned_bytes(c.weights.size());
  std::ranges::copy(c.weights, weights.get());

  LibrarySource source =
      kernel_library(c.code, loops_.parameters().size() + (c.weights.empty() ? 0 : 1));
  source.seconds = seconds;
  const Stopwatch compiling;
  const LoadedKernel kernel(open_uncached_library(source));
  return {std::move(used),    kernel, weights, c.weights.size(), std::move(places),
          compiling.seconds()};
}

tiler::ScheduleFile as_file(const Entries& entries) {
  return tiler::read_schedules(file_of(tiler::print_schedules({}), entries), "<candidate>");
}

}  // namespace uir::tuner
