#include "dev/emulator/device_memory.h"

#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "dev/emulator/fault.h"

namespace uir::emulator {
namespace {

constexpr size_t kAlignment = 16;
constexpr char kPadding = 0x6d;
constexpr size_t kMostBytes = size_t{8} << 30;

std::string padded(std::string_view contents) {
  std::string bytes(contents);
  if (bytes.size() > kAlignment) bytes.append(-bytes.size() % kAlignment, kPadding);
  return bytes;
}

}  // namespace

Allocation::Allocation(std::string its_name, int its_device, std::string_view contents,
                       GuardedMemory::Edge guarded)
    : name(std::move(its_name)),
      device(its_device),
      size_(contents.size()),
      memory_(padded(contents), guarded) {
  set_readable(false);
}

std::optional<int64_t> Allocation::offset_of(const void* address) const {
  return memory_.offset_of(reinterpret_cast<uintptr_t>(address));
}

std::string Allocation::place(const void* address) const {
  return fmt::format("byte {} of {}, which {} {} bytes on device {}",
                     offset_of(address).value_or(0), name, is_freed ? "had" : "has", size_, device);
}

void Allocation::check_padding() const {
  const size_t at = memory_.bytes().find_first_not_of(kPadding, size_);
  if (at == std::string_view::npos) return;
  stop("a kernel goes outside its memory", "it writes " + place(data() + at));
}

const Allocation& DeviceMemory::add_buffer(std::string name, std::string_view contents) {
  ++buffers_;
  return allocations_.emplace_back(std::move(name), 0, contents, guarded_);
}

void* DeviceMemory::allocate(int device, size_t bytes) {
  if (bytes > kMostBytes) stop("UIR_ALLOC asks for too much", fmt::format("{} bytes", bytes));
  const std::string name = fmt::format("allocation {}", allocations_.size() - buffers_ + 1);
  return allocations_.emplace_back(name, device, std::string(bytes, garbage_), guarded_).data();
}

void DeviceMemory::release(int device, const void* memory) {
  const Allocation& found = require(device, memory, 0, "UIR_FREE");
  for (size_t i = buffers_; i < allocations_.size(); ++i) {
    if (allocations_[i].data() != memory) continue;
    allocations_[i].is_freed = true;
    return;
  }
  stop("UIR_FREE gets a pointer that UIR_ALLOC did not return", "it is " + found.place(memory));
}

void DeviceMemory::copy(int to_device, void* to, int from_device, const void* from,
                        size_t bytes) const {
  const auto sides = {&require(to_device, to, bytes, "UIR_COPY's destination"),
                      &require(from_device, from, bytes, "UIR_COPY's source")};
  for (const Allocation* side : sides) side->set_readable(true);
  std::memmove(to, from, bytes);
  for (const Allocation* side : sides) side->set_readable(false);
}

void DeviceMemory::open_for(int device) {
  for (const Allocation& allocation : allocations_) {
    if (allocation.is_freed) continue;
    if (allocation.device == open_) allocation.check_padding();
    if (allocation.device == open_ || allocation.device == device)
      allocation.set_readable(allocation.device == device);
  }
  open_ = device;
}

void DeviceMemory::check_for_leaks() const {
  for (size_t i = buffers_; i < allocations_.size(); ++i) {
    const Allocation& allocation = allocations_[i];
    if (allocation.is_freed) continue;
    stop("memory from UIR_ALLOC is never freed",
         fmt::format("{}, of {} bytes on device {}", allocation.name, allocation.bytes().size(),
                     allocation.device));
  }
}

const Allocation* DeviceMemory::near(const void* address) const {
  const Allocation* nearest = nullptr;
  int64_t least = INT64_MAX;
  for (const Allocation& allocation : allocations_) {
    const std::optional<int64_t> offset = allocation.offset_of(address);
    if (!offset) continue;
    const int64_t distance = std::max(-*offset, *offset - std::ssize(allocation.bytes()));
    if (distance < least) nearest = &allocation, least = distance;
  }
  return nearest;
}

const Allocation& DeviceMemory::require(int device, const void* start, size_t bytes,
                                        const std::string& user) const {
  const Allocation* found = near(start);
  if (found == nullptr) stop(user + " is not given device memory");
  const auto refuse = [&](std::string_view problem, const std::string& more) {
    stop(fmt::format("{} {}", user, problem),
         fmt::format("the pointer is to {}{}", found->place(start), more));
  };
  if (found->is_freed) refuse("is given memory that was freed", "");
  if (found->device != device)
    refuse("is given memory of the wrong device", fmt::format(", not device {}", device));
  const auto offset = static_cast<size_t>(found->offset_of(start).value_or(0));
  const size_t size = found->bytes().size();
  if (offset > size || bytes > size - offset)
    refuse("is out of range",
           bytes > 1 ? fmt::format(", and {} are needed from there", bytes) : "");
  return *found;
}

}  // namespace uir::emulator
