#include "driver/native_kernel.h"

#include "driver/error_flag.h"
#include "ir/copy.h"

namespace uir {

NativeKernel::NativeKernel(const Program& program, const NativeOptions& options,
                           const RunInputs& start)
    : program_(program),
      flagged_(with_error_flag(program)),
      kernel_(compile(copy_of(compiled()), options)) {
  restart(start);
}

bool NativeKernel::step() {
  kernel_(buffers_->pointers());
  return !flagged_ || *static_cast<const int32_t*>(buffers_->pointers().back()) == 0;
}

void NativeKernel::restart(const RunInputs& start) { buffers_.emplace(compiled(), start); }

std::vector<Tensor> NativeKernel::contents() const {
  std::vector<Tensor> buffers = buffers_->contents();
  if (flagged_) buffers.pop_back();
  return buffers;
}

}  // namespace uir
