#include "driver/native_kernel.h"

#include "driver/error_flag.h"
#include "ir/copy.h"
#include "lang/check/check.h"

namespace uir {

NativeKernel::NativeKernel(const Program& program, const PassOptions& options,
                           const RunInputs& start)
    : program_(program), flagged_(with_error_flag(program)), c_(compile(options)) {
  const size_t count = compiled().parameters().size() + (c_.weights.empty() ? 0 : 1);
  if (options.render.target_for(program.header).is_gpu) {
    const bool is_ours = !options.replacements.contains("emit-c");
    on_gpu_ = std::make_unique<GpuKernel>(Cuda{c_.code, count, /*takes_scratch=*/is_ours});
  } else {
    on_cpu_.emplace(c_.code, count);
  }
  restart(start);
  if (!may_fail()) std::string().swap(c_.weights);  // there will be no other start
}

EmittedC NativeKernel::compile(PassOptions options) {
  options.render.emit.weights_apart = program_.has_constants();
  options.render.emit.has_vector_fallback = target_named("native").narrower.empty();
  options.render.emit.reentrant |= options.render.target_for(program_.header).is_gpu;
  Program kernel = copy_of(compiled());
  // A user's desugar pass gets the text, which the flag is not in.
  if (flagged_ || !options.replacements.empty()) {
    kernel = read_program({.bytes = print_program(kernel)}, {.reads_data_files = false});
  }
  kernel = run_passes(std::move(kernel), options, [&](const Pass&, const PassResult& result) {
    schedules_ += result.schedules;
    return true;
  });
  if (kernel.buffers.size() != compiled().buffers.size() ||
      kernel.parameters().size() != compiled().parameters().size()) {
    throw BuildError("the passes have changed the number of buffers, or of constants");
  }
  return run_emitter(std::move(kernel), options);
}

bool NativeKernel::step() {
  if (on_gpu_) {
    on_gpu_->run();
    if (flagged_) on_gpu_->download(*buffers_, /*first=*/buffers_->pointers().size() - 1);
  } else if (on_cpu_) {
    (*on_cpu_)(buffers_->pointers());
  }
  return !flagged_ || *static_cast<const int32_t*>(buffers_->pointers().back()) == 0;
}

void NativeKernel::restart(const RunInputs& start) {
  buffers_.emplace(compiled(), start, c_.weights);
  if (on_gpu_) on_gpu_->upload(*buffers_);
}

const NativeBuffers& NativeKernel::buffers() const {
  if (on_gpu_) on_gpu_->download(*buffers_, /*first=*/buffers_->has_weights() ? 1 : 0);
  return *buffers_;
}

Tensor NativeKernel::contents(size_t buffer) const { return buffers().contents(buffer); }

std::vector<Tensor> NativeKernel::contents() const {
  std::vector<Tensor> all = buffers().contents();
  if (flagged_) all.pop_back();
  return all;
}

}  // namespace uir
