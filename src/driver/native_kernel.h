// A program's kernel, compiled and loaded, with its buffers. Unlike plain C or CUDA, it knows when
// a step may have had a runtime error (driver/error_flag.h).
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "driver/pipeline.h"
#include "run/native/gpu_kernel.h"
#include "run/native/loaded_kernel.h"
#include "run/native/native_run.h"

namespace uir {

class NativeKernel {
 public:
  // The program must outlive this.
  NativeKernel(const Program& program, const PassOptions& options, const RunInputs& start);

  // What --save-schedule writes.
  const std::string& schedules() const { return schedules_; }
  // What a profile needs, if the options ask for one.
  const std::vector<KernelFacts>& kernels() const { return c_.kernels; }
  // False if intervals show that no step has an error.
  bool may_fail() const { return flagged_.has_value(); }
  // Runs the kernel once. After false, the buffers mean nothing until `restart`, and only the
  // interpreter knows what the step does.
  bool step();
  void restart(const RunInputs& start);

  // `buffer` is a position in Program::buffers.
  Tensor contents(size_t buffer) const;
  std::vector<Tensor> contents() const;

 private:
  EmittedC compile(PassOptions options);
  // As the last step left them.
  const NativeBuffers& buffers() const;
  const Program& compiled() const { return flagged_ ? *flagged_ : program_; }

  const Program& program_;
  std::optional<Program> flagged_;
  std::string schedules_;
  EmittedC c_;
  // The target decides which of these two there is.
  std::optional<LoadedKernel> on_cpu_;
  std::unique_ptr<GpuKernel> on_gpu_;
  std::optional<NativeBuffers> buffers_;
};

}  // namespace uir
