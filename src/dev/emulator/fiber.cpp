// swapcontext makes a system call each time, so only the first entry uses a context, and the other
// switches are jumps. A fortified longjmp would refuse to change stacks.
#undef _FORTIFY_SOURCE

#include "dev/emulator/fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <new>
#include <utility>

namespace uir::emulator {
namespace {

// A thread of a GPU can have 512 KiB of locals. The odd page spreads the stacks over the cache.
constexpr size_t kStackBytes = (size_t{1} << 20) + 4096;
constexpr size_t kGuardBytes = size_t{4} << 20;

Fiber* starting = nullptr;  // makecontext can pass no pointer

}  // namespace

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)) {
  constexpr size_t kLength = kGuardBytes + kStackBytes;
  void* all = mmap(nullptr, kLength, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) throw std::bad_alloc();
  stack_ = {static_cast<char*>(all) + kGuardBytes, [all](void*) { munmap(all, kLength); }};
  if (mprotect(stack_.get(), kStackBytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

void Fiber::start() {
  for (Fiber* self = starting;; self->yield()) self->body_();
}

void Fiber::resume() {
  if (_setjmp(caller_) != 0) return;
  if (std::exchange(has_started_, true)) _longjmp(own_, 1);
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack_.get(), .ss_size = kStackBytes};
  makecontext(&context, start, 0);
  starting = this;
  setcontext(&context);
}

void Fiber::yield() {
  if (_setjmp(own_) == 0) _longjmp(caller_, 1);
}

}  // namespace uir::emulator
