// CUDA that defines `kernel`, built by nvcc and loaded into this process, with a copy of its
// buffers on GPU 0. They stay there from run to run, until they are asked for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "run/native/native_run.h"

namespace uir {

struct Cuda {
  std::string code;
  size_t buffer_count = 0;
  bool takes_scratch = false;  // it defines kernel_with_scratch too, as under --name=kernel
  std::vector<std::string> flags;

  // With the entry points that GpuKernel looks for. `architecture` is nvcc's -arch.
  LibrarySource library(std::string_view architecture) const;
};

// Everything here throws BuildError if CUDA reports an error.
class GpuKernel {
 public:
  explicit GpuKernel(const Cuda& cuda);

  void upload(const NativeBuffers& from);
  // Waits for the GPU, and returns the seconds between CUDA events before and after the call.
  double run();
  // Brings the pointers of `to` up to date, from the one at `first` on.
  void download(const NativeBuffers& to, size_t first = 0);

 private:
  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const;
  std::shared_ptr<void> allocate(size_t bytes) const;

  void* library_;  // never closed, since CUDA's runtime is in it
  std::shared_ptr<void> scratch_;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<void*> pointers_;
  size_t stale_ = 0;  // so many of the host's buffers, from the first, are out of date
};

}  // namespace uir
