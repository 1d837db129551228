// The emulated GPUs, as one call of the CUDA's host function sees them. They must be used in a
// child process, which a fault ends.
#pragma once

#include <span>
#include <string>

#include "dev/emulator/block.h"
#include "dev/emulator/device_memory.h"
#include "dev/emulator/interface.h"

namespace uir::emulator {

class Machine final : public uir_emulator::Gpu {
 public:
  // Blocks and threads run in that order. Shared memory and allocations start as `garbage`.
  Machine(DeviceMemory& memory, Order order, char garbage)
      : memory_(memory), order_(order), garbage_(garbage) {}

  // Loads a library that was built with the harness, and calls its host function.
  void run(const std::string& library, std::span<void* const> buffers);
  uint64_t bytes_copied() const { return bytes_copied_; }

  void* allocate(int device, size_t bytes) override;
  void release(int device, const void* memory) override;
  void copy(int to_device, void* to, int from_device, const void* from, size_t bytes) override;
  void select(int device) override;
  void wait() override;
  void check_argument(const void* pointer) override;
  void launch(const char* kernel, int blocks, int threads, uir_emulator::KernelCall call) override;

  void sync_threads(int line) override;
  void sync_warp() override;
  void meet_for(const char* function, const void* tile, size_t row_bytes) override;

 private:
  void catch_stray_accesses();
  [[noreturn]] void explain_stray_access(const void* address) const;
  void require_host(std::string_view macro, int device) const;
  void wait_at(const Barrier& barrier);
  void check_tile(const void* tile, size_t row_bytes) const;
  std::string block_name() const;
  std::string thread_name() const;

  DeviceMemory& memory_;
  Order order_;
  char garbage_;
  Block block_{order_, thread.x};
  std::span<char> shared_;
  const char* kernel_ = nullptr;  // the one that is running
  int device_ = 0;
  int device_under_nvcc_ = 0;  // there, more macros than UIR_DEVICE change the current device
  uint64_t bytes_copied_ = 0;
};

}  // namespace uir::emulator
