// The memory of the emulated devices. Each allocation lies between unreadable pages, and is itself
// unreadable except while its device runs a kernel or takes part in a copy.
#pragma once

#include <deque>
#include <string>

#include "dev/grade/guarded_memory.h"

namespace uir::emulator {

constexpr int kHost = -1;

class Allocation {
 public:
  // It is aligned only as far as the course promises.
  Allocation(std::string its_name, int its_device, std::string_view contents,
             GuardedMemory::Edge guarded);

  char* data() const { return memory_.data(); }
  std::string_view bytes() const { return {data(), size_}; }
  // How far an address is from data(), if it is in this allocation or near it.
  std::optional<int64_t> offset_of(const void* address) const;
  // "byte 40 of %x, which has 32 bytes on device 0"
  std::string place(const void* address) const;
  void set_readable(bool is_readable) const { memory_.set_accessible(is_readable); }
  // Alignment leaves a few bytes before the guard page. The allocation must be readable.
  void check_padding() const;

  std::string name;
  int device;
  bool is_freed = false;

 private:
  size_t size_;
  GuardedMemory memory_;
};

class DeviceMemory {
 public:
  // New memory is filled with `garbage`.
  DeviceMemory(GuardedMemory::Edge guarded, char garbage) : guarded_(guarded), garbage_(garbage) {}

  // Memory of device 0 that the CUDA is given, and may not free.
  const Allocation& add_buffer(std::string name, std::string_view contents);
  void* allocate(int device, size_t bytes);
  void release(int device, const void* memory);
  void copy(int to_device, void* to, int from_device, const void* from, size_t bytes) const;

  // Makes the memory of that device readable, and no other.
  void open_for(int device);
  void check_for_leaks() const;

  const Allocation* near(const void* address) const;
  // Stops the run unless those bytes are in one allocation of that device. `user` is for messages.
  const Allocation& require(int device, const void* start, size_t bytes,
                            const std::string& user) const;

 private:
  GuardedMemory::Edge guarded_;
  char garbage_;
  std::deque<Allocation> allocations_;  // the buffers come first
  size_t buffers_ = 0;
  int open_ = kHost;
};

}  // namespace uir::emulator
