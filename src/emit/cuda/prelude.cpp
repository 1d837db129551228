#include "emit/cuda/prelude.h"

#include <array>

#include <fmt/core.h>

namespace uir::emit {
namespace {

constexpr std::string_view kHeaders = "#include <math.h>\n#include <stdint.h>\n#include <string.h>";

// Told the size of a block, nvcc keeps to the registers that so many threads can have. Unrolling
// puts arrays in registers, but Clang can take minutes over it in an emulator's sanitized build.
constexpr std::string_view kHints = R"(
#ifdef __CUDACC__
#define UIR_BLOCK(threads) __launch_bounds__(threads)
#define UIR_UNROLL _Pragma("unroll")
#else
#define UIR_BLOCK(threads)
#define UIR_UNROLL
#endif)";

constexpr std::string_view kChecking = R"(
#ifdef __CUDACC__
#include <stdio.h>
#include <stdlib.h>

static inline void uir_require(cudaError_t error, const char *what) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error in %s: %s\n", what, cudaGetErrorString(error));
  abort();
})";

constexpr std::string_view kDevices = R"(
// Device d is GPU d, modulo the number of GPUs.
static inline int uir_select(int device) {
  int gpus = 0;
  uir_require(cudaGetDeviceCount(&gpus), "cudaGetDeviceCount");
  uir_require(cudaSetDevice(device % gpus), "cudaSetDevice");
  return device % gpus;
}

static inline void *uir_allocate(int device, size_t bytes) {
  void *memory = nullptr;
  uir_select(device);
  uir_require(cudaMalloc(&memory, bytes), "cudaMalloc");
  return memory;
})";

constexpr std::string_view kWaiting = R"(
static inline void uir_wait_for_all() {
  int gpus = 0;
  uir_require(cudaGetDeviceCount(&gpus), "cudaGetDeviceCount");
  while (gpus-- > 0) uir_select(gpus), uir_require(cudaDeviceSynchronize(), "a kernel");
})";

struct Macro {
  std::string_view name;
  std::string_view definition;
};

constexpr auto kMacros = std::to_array<Macro>({
    {"UIR_LAUNCH",
     "(name, blocks, threads, ...) \\\n  (name<<<blocks, threads>>>(__VA_ARGS__), "
     "uir_require(cudaGetLastError(), #name))"},
    {"UIR_DEVICE", "(device) uir_select(device)"},
    {"UIR_ALLOC", "(device, bytes) uir_allocate(device, bytes)"},
    {"UIR_FREE",
     "(device, memory) (uir_select(device), uir_require(cudaFree(memory), \"cudaFree\"))"},
    {"UIR_COPY",
     "(to_device, to, from_device, from, bytes) \\\n  uir_require(cudaMemcpyPeer(to, "
     "uir_select(to_device), from, uir_select(from_device), bytes), \"a copy\")"},
    {"UIR_SYNC", "() uir_wait_for_all()"},
});

constexpr std::string_view kZero = R"(
template <typename Element>
static __global__ void uir_zero(Element *memory, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) memory[i] = 0;
})";

// What the course's harness would bring.
Code own_harness(const Needs& needs) {
  Code code;
  code.add(kChecking);
  if (needs.contains("UIR_DEVICE")) code.add(kDevices);
  if (needs.contains("UIR_SYNC")) code.add(kWaiting);
  if (needs.contains("uir_mma")) code.add("\n#include <mma.h>\nusing namespace nvcuda;");
  code.add("#endif\n");
  for (const auto& [name, definition] : kMacros) {
    if (needs.contains(name))
      code.add(fmt::format("#ifndef {0}\n#define {0}{1}\n#endif", name, definition));
  }
  return code;
}

}  // namespace

Code cuda_prelude(const Plan& plan, const EmitOptions& options, Needs needs) {
  Code code;
  code.add(kHeaders);
  if (needs.contains("UIR_BLOCK") || !plan.unrolling.empty()) code.add(kHints);
  if (!options.has_harness && !needs.empty()) code.add(own_harness(needs));
  Code helpers = device_helpers(plan.target, plan.fast_math, needs);
  if (!helpers.empty()) code.add("");
  code.add(std::move(helpers));
  if (needs.contains("uir_zero")) code.add(kZero);
  return code;
}

}  // namespace uir::emit
