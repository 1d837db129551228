// What CUDA that was built for the emulator asks of it. This file is also put ahead of that CUDA,
// so it is C++14, and has no `#pragma once`, which a main file may not.
#ifndef UIR_EMULATOR_INTERFACE_H
#define UIR_EMULATOR_INTERFACE_H

#include <cstddef>

namespace uir_emulator {

struct Index {
  int x;
};

// A call of a __global__ function, for each thread to make.
struct KernelCall {
  void (*make)(const void* closure);
  const void* closure;
};

class Gpu {
 public:
  // For host code.
  virtual void* allocate(int device, size_t bytes) = 0;
  virtual void release(int device, const void* memory) = 0;
  virtual void copy(int to_device, void* to, int from_device, const void* from, size_t bytes) = 0;
  virtual void select(int device) = 0;
  virtual void wait() = 0;
  virtual void check_argument(const void* pointer) = 0;
  virtual void launch(const char* kernel, int blocks, int threads, KernelCall call) = 0;

  // For device code.
  virtual void sync_threads(int line) = 0;
  virtual void sync_warp() = 0;
  // Waits for the warp to reach one wmma function. `tile` is null if that touches no memory.
  virtual void meet_for(const char* function, const void* tile, size_t row_bytes) = 0;

  Index thread{};
  Index block{};
  Index block_size{};

 protected:
  ~Gpu() = default;
};

}  // namespace uir_emulator

#endif
