#include "run/native/gpu_kernel.h"

#include <dlfcn.h>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "run/native/gpu.h"

namespace uir {
namespace {

// Follows the kernel's CUDA. Each entry point returns the text of an error, or null.
constexpr std::string_view kAdapter = R"(
#define UIR_EXPORT extern "C" __attribute__((visibility("default"))) const char *
#define UIR_TRY(call) if (cudaError_t error = (call)) return cudaGetErrorString(error)
struct uir_pointer {{
  void *address;
  template <typename Element> operator Element *() const {{ return (Element *)address; }}
}};
UIR_EXPORT uir_host_scratch_bytes(size_t *bytes) {{ *bytes = {scratch_bytes}; return nullptr; }}
UIR_EXPORT uir_host_allocate(void **memory, size_t bytes) {{
  UIR_TRY(cudaMalloc(memory, bytes));
  return nullptr;
}}
UIR_EXPORT uir_host_free(void *memory) {{ UIR_TRY(cudaFree(memory)); return nullptr; }}
UIR_EXPORT uir_host_copy(void *to, void *from, size_t bytes) {{
  UIR_TRY(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  UIR_TRY(cudaDeviceSynchronize());
  return nullptr;
}}
UIR_EXPORT uir_host_call(void *uir_memory, void **uir_buffers, float *uir_milliseconds) {{
  static cudaEvent_t uir_start, uir_stop;
  if (!uir_start) UIR_TRY(cudaEventCreate(&uir_start));
  if (!uir_stop) UIR_TRY(cudaEventCreate(&uir_stop));
  UIR_TRY(cudaEventRecord(uir_start));
  {function}({arguments});
  UIR_TRY(cudaSetDevice(0));
  UIR_TRY(cudaEventRecord(uir_stop));
  UIR_TRY(cudaDeviceSynchronize());
  UIR_TRY(cudaGetLastError());
  UIR_TRY(cudaEventElapsedTime(uir_milliseconds, uir_start, uir_stop));
  return nullptr;
}}
)";

// What -arch=native means depends on the GPUs, so they are part of the cache's key.
void* open_for_these_gpus(const Cuda& cuda) {
  LibrarySource source = cuda.library("native");
  source.code += fmt::format("// For {}.\n", gpus().names);
  return open_library(source);
}

}  // namespace

LibrarySource Cuda::library(std::string_view architecture) const {
  std::vector<std::string> arguments;
  if (takes_scratch) arguments.emplace_back("uir_memory");
  for (size_t i = 0; i < buffer_count; ++i)
    arguments.push_back(fmt::format("uir_pointer{{uir_buffers[{}]}}", i));
  const std::string adapter = fmt::format(
      kAdapter, fmt::arg("scratch_bytes", takes_scratch ? "kernel_scratch_bytes()" : "0"),
      fmt::arg("function", takes_scratch ? "kernel_with_scratch" : "kernel"),
      fmt::arg("arguments", absl::StrJoin(arguments, ", ")));
  std::vector<std::string> command{"nvcc", "-O2", fmt::format("-arch={}", architecture), "-shared",
                                   "-Xcompiler=-fPIC,-fvisibility=hidden"};
  command.insert(command.end(), flags.begin(), flags.end());
  return {"CUDA", "kernel.cu", std::move(command), code + adapter};
}

template <typename... Arguments>
void GpuKernel::call(const char* name, Arguments... arguments) const {
  const auto function = reinterpret_cast<const char* (*)(Arguments...)>(dlsym(library_, name));
  if (const char* error = function(arguments...))
    throw BuildError(fmt::format("CUDA reports an error: {}", error));
}

GpuKernel::GpuKernel(const Cuda& cuda) : library_(open_for_these_gpus(cuda)) {
  size_t bytes = 0;
  call("uir_host_scratch_bytes", &bytes);
  if (bytes > 0) scratch_ = allocate(bytes);
}

std::shared_ptr<void> GpuKernel::allocate(size_t bytes) const {
  void* memory = nullptr;
  call("uir_host_allocate", &memory, bytes);
  return {memory, reinterpret_cast<const char* (*)(void*)>(dlsym(library_, "uir_host_free"))};
}

void GpuKernel::upload(const NativeBuffers& from) {
  for (size_t i = 0; i < from.pointers().size(); ++i) {
    if (i == pointers_.size())
      pointers_.push_back(memory_.emplace_back(allocate(from.sizes()[i])).get());
    call("uir_host_copy", pointers_[i], from.pointers()[i], from.sizes()[i]);
  }
  stale_ = 0;
}

double GpuKernel::run() {
  float milliseconds = 0;
  call("uir_host_call", scratch_.get(), pointers_.data(), &milliseconds);
  stale_ = pointers_.size();
  return milliseconds / 1e3;
}

void GpuKernel::download(const NativeBuffers& to, size_t first) {
  while (stale_ > first) {
    --stale_;
    call("uir_host_copy", to.pointers()[stale_], pointers_[stale_], to.sizes()[stale_]);
  }
}

}  // namespace uir
