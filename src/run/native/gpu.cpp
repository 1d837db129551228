#include "run/native/gpu.h"

#include <dlfcn.h>

#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "support/process.h"

namespace uir {
namespace {

// A function of the driver's API. It returns 0, or else an error.
template <typename... Arguments>
int call(void* driver, const char* name, Arguments... arguments) {
  constexpr int kNotFound = 500;
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  return function == nullptr ? kNotFound : function(arguments...);
}

Gpus ask_driver() {
  // Otherwise each kernel is loaded during its first launch, which --time would count.
  setenv("CUDA_MODULE_LOADING", "EAGER", /*replace=*/0);
  const InterruptsHeld the_drivers_threads_do_not_take_them;
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) return {.why_none = "NVIDIA's driver, libcuda.so.1, is not installed"};
  if (const int error = call(driver, "cuInit", 0U)) {
    const char* text = nullptr;
    call(driver, "cuGetErrorString", error, &text);
    return {.why_none = fmt::format("the driver says: {}", text != nullptr ? text : "error")};
  }
  int count = 0;
  call(driver, "cuDeviceGetCount", &count);
  Gpus found{.why_none = count > 0 ? "" : "the driver lists none"};
  for (int i = 0; i < count; ++i) {
    int device = 0;
    std::array<char, 256> name{};
    call(driver, "cuDeviceGet", &device, i);
    call(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    found.names += fmt::format("{}{}", i == 0 ? "" : ", ", name.data());
  }
  return found;
}

}  // namespace

const Gpus& gpus() {
  static const Gpus found = ask_driver();
  return found;
}

bool has_nvcc() { return !run_command({"nvcc", "--version"}).exited(127); }

std::string missing_for_gpu() {
  const std::string& why = gpus().why_none;
  std::string missing = why.empty() ? "" : fmt::format("there is no GPU ({})", why);
  if (!has_nvcc()) missing += why.empty() ? "nvcc is not on PATH" : ", and nvcc is not on PATH";
  return missing;
}

}  // namespace uir
