#include "driver/native_kernel.h"

#include "driver/error_flag.h"
#include "ir/copy.h"
#include "lang/check/check.h"

namespace uir {

NativeKernel::NativeKernel(const Program& program, const PassOptions& options,
                           const RunInputs& start)
    : program_(program),
      flagged_(with_error_flag(program)),
      c_(compile(options)),
      kernel_(c_.code, compiled().parameters().size() + (c_.weights.empty() ? 0 : 1)) {
  restart(start);
  if (!may_fail()) std::string().swap(c_.weights);  // there will be no other start
}

EmittedC NativeKernel::compile(PassOptions options) {
  options.render.emit.weights_apart = program_.has_constants();
  options.render.emit.has_vector_fallback = target_named("native").narrower.empty();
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
  kernel_(buffers_->pointers());
  return !flagged_ || *static_cast<const int32_t*>(buffers_->pointers().back()) == 0;
}

void NativeKernel::restart(const RunInputs& start) {
  buffers_.emplace(compiled(), start, c_.weights);
}

std::vector<Tensor> NativeKernel::contents() const {
  std::vector<Tensor> buffers = buffers_->contents();
  if (flagged_) buffers.pop_back();
  return buffers;
}

}  // namespace uir
