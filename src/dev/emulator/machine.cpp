#include "dev/emulator/machine.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/core.h>

#include "dev/emulator/fault.h"
#include "ir/op.h"

namespace uir::emulator {
namespace {

constexpr int64_t kTileAlignment = 32;
constexpr size_t kRowAlignment = 16;

// The block of thread-local storage that holds `member`.
std::span<char> storage_around(char* member) {
  std::span<char> found(member, 0);
  const auto look = [](dl_phdr_info* library, size_t, void* result) {
    auto& storage = *static_cast<std::span<char>*>(result);
    char* start = static_cast<char*>(library->dlpi_tls_data);
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_TLS || start == nullptr) continue;
      if (storage.data() >= start && storage.data() < start + segment.p_memsz)
        storage = {start, segment.p_memsz};
    }
    return 0;
  };
  dl_iterate_phdr(look, &found);
  return found;
}

}  // namespace

void Machine::run(const std::string& library, std::span<void* const> buffers) {
  void* loaded = dlopen(library.c_str(), RTLD_NOW);
  if (loaded == nullptr) {
    const std::string error = dlerror();
    stop("the CUDA lacks a definition: does `kernel` take one plain pointer for each buffer?",
         error.substr(error.starts_with(library) ? library.size() + 2 : 0));
  }
  shared_ = storage_around(reinterpret_cast<char* (*)()>(dlsym(loaded, "uir_emulator_shared"))());
  catch_stray_accesses();
  using Entry = void (*)(Gpu*, void* const*);
  reinterpret_cast<Entry>(dlsym(loaded, "uir_emulator_call"))(this, buffers.data());
  memory_.check_for_leaks();
}

// The handler has a stack of its own, since the fault may be a full one.
void Machine::catch_stray_accesses() {
  static const Machine* machine = nullptr;
  static std::array<char, size_t{1} << 18> room;
  machine = this;
  const stack_t stack{.ss_sp = room.data(), .ss_size = room.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  action.sa_sigaction = [](int, siginfo_t* fault, void*) {
    machine->explain_stray_access(fault->si_addr);
  };
  for (const int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &action, nullptr);
}

void Machine::explain_stray_access(const void* address) const {
  const Allocation* allocation = memory_.near(address);
  const std::string details = fmt::format(
      "{} touches {}", kernel_ == nullptr ? "it" : thread_name(),
      allocation != nullptr
          ? allocation->place(address)
          : "an address near no allocation: suspect a wild index, or very large locals");
  if (kernel_ == nullptr) {
    stop(allocation != nullptr ? "the host touches device memory, as only kernels and UIR_COPY may"
                               : "the host goes outside its memory",
         details);
  }
  stop("a kernel goes outside its memory", details);
}

void Machine::require_host(std::string_view macro, int device) const {
  if (kernel_ != nullptr) stop(fmt::format("a kernel uses {}, which is for the host", macro));
  if (device >= 0 && device < info(Axis::Device).most_trips) return;
  stop(fmt::format("{} names a device that does not exist", macro),
       fmt::format("device {}", device));
}

void* Machine::allocate(int device, size_t bytes) {
  require_host("UIR_ALLOC", device);
  device_under_nvcc_ = device;
  return memory_.allocate(device, bytes);
}

void Machine::release(int device, const void* memory) {
  require_host("UIR_FREE", device);
  device_under_nvcc_ = device;
  memory_.release(device, memory);
}

void Machine::copy(int to_device, void* to, int from_device, const void* from, size_t bytes) {
  for (const int device : {to_device, from_device}) require_host("UIR_COPY", device);
  memory_.copy(to_device, to, from_device, from, bytes);
  bytes_copied_ += bytes;
}

void Machine::select(int device) {
  require_host("UIR_DEVICE", device);
  device_ = device_under_nvcc_ = device;
}

void Machine::wait() {
  require_host("UIR_SYNC", 0);
  device_under_nvcc_ = 0;
}

void Machine::check_argument(const void* pointer) {
  memory_.require(device_, pointer, 1, "a launch");
}

void Machine::launch(const char* kernel, int blocks, int threads, uir_emulator::KernelCall call) {
  require_host("UIR_LAUNCH", device_);
  if (device_ != device_under_nvcc_) {
    stop("a launch needs UIR_DEVICE first: on a GPU, UIR_ALLOC, UIR_FREE and UIR_SYNC change it",
         fmt::format("{} would run on device {}, not {}", kernel, device_under_nvcc_, device_));
  }
  if (threads < 1 || threads > kMostThreads) {
    stop(fmt::format("a block must have 1 to {} threads", kMostThreads),
         fmt::format("{} is launched with {}", kernel, threads));
  }
  memory_.open_for(device_);
  kernel_ = kernel;
  block_size.x = threads;
  for (int turn = 0; turn < blocks; ++turn) {
    block.x = in_order(order_, turn, blocks);
    std::ranges::fill(shared_, garbage_);
    block_.run(threads, call, [this] { return block_name(); });
  }
  kernel_ = nullptr;
  memory_.open_for(kHost);
}

void Machine::wait_at(const Barrier& barrier) {
  if (kernel_ == nullptr)
    stop(fmt::format("the host calls {}(), which is for kernels", barrier.function));
  block_.wait_at(barrier);
}

void Machine::sync_threads(int line) { wait_at({Barrier::Scope::Block, "__syncthreads", line}); }

void Machine::sync_warp() { wait_at({Barrier::Scope::Warp, "__syncwarp"}); }

void Machine::meet_for(const char* function, const void* tile, size_t row_bytes) {
  wait_at({Barrier::Scope::Warp, function, 0, tile, row_bytes});
  if (thread.x % kWarpThreads != 0) return;
  if (thread.x + kWarpThreads > block_size.x)
    stop("wmma needs whole warps", fmt::format("{} has {} threads", block_name(), block_size.x));
  if (tile != nullptr) check_tile(tile, row_bytes);
}

// A GPU aligns its allocations further than ours are, so there the offset is what counts.
void Machine::check_tile(const void* tile, size_t row_bytes) const {
  const Allocation* allocation = memory_.near(tile);
  const uintptr_t start = reinterpret_cast<uintptr_t>(tile) -
                          reinterpret_cast<uintptr_t>(allocation ? allocation->data() : nullptr);
  if (start % kTileAlignment != 0) {
    stop("a tile is not aligned to 32 bytes",
         fmt::format("{} gives {}", thread_name(),
                     allocation ? allocation->place(tile)
                                : "one in shared memory: does that have __align__(32)?"));
  }
  if (row_bytes % kRowAlignment != 0) {
    stop("a tile's row stride is not a multiple of 16 bytes",
         fmt::format("{} gives {}", thread_name(), row_bytes));
  }
}

std::string Machine::block_name() const { return fmt::format("block {} of {}", block.x, kernel_); }

std::string Machine::thread_name() const {
  return fmt::format("thread {} of {}", thread.x, block_name());
}

}  // namespace uir::emulator
