// Whether this machine can run CUDA. NVIDIA's driver is loaded to ask it, so that nothing has to be
// compiled first, and the tools need no part of CUDA to build.
#pragma once

#include <string>

namespace uir {

constexpr int kNoGpuStatus = 69;  // EX_UNAVAILABLE

struct Gpus {
  std::string names;     // as the driver gives them, with commas between
  std::string why_none;  // empty if there is one
};

const Gpus& gpus();
bool has_nvcc();

// Says that there is no GPU, or no nvcc, or both. Empty if there are both.
std::string missing_for_gpu();

}  // namespace uir
