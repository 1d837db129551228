#include "driver/render.h"

#include "driver/size_limit.h"
#include "lang/check/kernel_form.h"
#include "lang/placement/inline_calls.h"
#include "loops/nest/linearize.h"
#include "loops/rangeify/rangeify.h"

namespace uir {

const Target& RenderOptions::target_for(const Header& header) const {
  return target_named(!target.empty() ? target : !header.target.empty() ? header.target : "native");
}

TileOptions RenderOptions::tile_options(const Header& header) const {
  tiler::Machine machine = tiler::machine_for(target_for(header).name);
  if (min_work == 0) machine.work_for_threads = 0;
  return {.machine = tiny_caches ? tiler::with_tiny_caches(machine) : machine,
          .min_work = min_work ? static_cast<int64_t>(std::min<size_t>(*min_work, INT64_MAX))
                               : machine.min_work,
          .fast_math = fast_math,
          .threads = threads,
          .given = schedule};
}

EmitOptions RenderOptions::emit_options(const Header& header) const {
  EmitOptions options = emit;
  options.target = target_for(header);
  options.fast_math = fast_math;
  return options;
}

TiledNest rangeify_and_tile(Nest nest, const RenderOptions& options, EmitFrom from) {
  rangeify(nest);
  Header& header = nest.program.header;
  const bool had_gpu_features = header.has_gpu_features();
  header.target = options.target_for(header).name;
  if (had_gpu_features && !header.has_gpu_features()) header.week = kLastWeek;
  if (options.max_bytes) header.max_bytes = options.max_bytes;
  return tile_within_limit(std::move(nest), options, from);
}

EmittedC render(Program program, const RenderOptions& options) {
  Nest nest = linearize(std::move(program));
  keep_only_buffers(nest);
  if (!has_tensor_ops(nest)) return emit_within_limit(std::move(nest), options);
  TiledNest tiling = rangeify_and_tile(std::move(nest), options, EmitFrom::Nest);
  EmittedC c = emit_within_limit(std::move(tiling.nest), options);
  if (c.note.empty()) c.note = std::move(tiling.note);
  return c;
}

EmittedC render_for_harness(Program program, EmitOptions options) {
  program = inline_calls(std::move(program));
  require_kernel_form(program);
  Nest nest = linearize(std::move(program));
  keep_only_buffers(nest);
  rangeify(nest);
  options.target = target_named(kCudaTarget);
  options.has_harness = true;
  return emit_cuda(std::move(nest), options);
}

}  // namespace uir
