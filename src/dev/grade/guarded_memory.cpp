#include "dev/grade/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace uir {
namespace {

constexpr int64_t kGuardBytes = int64_t{64} << 20;

}  // namespace

GuardedMemory::GuardedMemory(std::string_view bytes, Edge guarded) : size_(bytes.size()) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t room = (size_ + page - 1) / page * page;
  const size_t length = room + 2 * kGuardBytes;
  void* all = mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) throw std::bad_alloc();
  mapping_.reset(all, [length](void* start) { munmap(start, length); });
  data_ = static_cast<char*>(all) + kGuardBytes;
  constexpr int kShared = MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED;
  if (room > 0 && mmap(data_, room, PROT_READ | PROT_WRITE, kShared, -1, 0) == MAP_FAILED) {
    throw std::bad_alloc();
  }
  if (guarded == Edge::End) data_ += room - size_;
  bytes.copy(data_, size_);
}

void GuardedMemory::set_accessible(bool is_accessible) const {
  char* first_page = static_cast<char*>(mapping_.get()) + kGuardBytes;
  mprotect(first_page, data_ + size_ - first_page,
           is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
}

std::optional<int64_t> GuardedMemory::offset_of(uintptr_t address) const {
  const auto offset = static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(data_));
  if (offset < -kGuardBytes || offset >= std::ssize(bytes()) + kGuardBytes) return std::nullopt;
  return offset;
}

}  // namespace uir
