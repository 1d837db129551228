#include "dev/emulator/block.h"

#include <algorithm>

#include <fmt/core.h>

#include "dev/emulator/fault.h"
#include "ir/op.h"

namespace uir::emulator {
namespace {

constexpr int kWarp = kWarpThreads;

std::string described(int thread, const Barrier& barrier) {
  if (barrier.scope == Barrier::Scope::End) return fmt::format("thread {} has returned", thread);
  return fmt::format("thread {} waits in {}(){}", thread, barrier.function,
                     barrier.line == 0 ? "" : fmt::format(" on line {}", barrier.line));
}

}  // namespace

void Block::run(int threads, uir_emulator::KernelCall call, std::function<std::string()> name) {
  call_ = call;
  name_ = std::move(name);
  while (std::ssize(threads_) < threads) {
    threads_.emplace_back([this] {
      call_.make(call_.closure);
      threads_[running_].barrier = {};
    });
  }
  const int warps = (threads + kWarp - 1) / kWarp;
  do {
    for (int turn = 0; turn < warps; ++turn) {
      const int first = in_order(order_, turn, warps) * kWarp;
      run_warp(first, std::min(kWarp, threads - first));
    }
    for (int first = kWarp; first < threads; first += kWarp) require_together(0, first);
  } while (threads_[0].barrier.scope != Barrier::Scope::End);
}

void Block::run_warp(int first, int count) {
  do {
    for (int turn = 0; turn < count; ++turn) {
      running_ = first + in_order(order_, turn, count);
      threads_[running_].fiber.resume();
    }
    for (int lane = 1; lane < count; ++lane) require_together(first, first + lane);
  } while (threads_[first].barrier.scope == Barrier::Scope::Warp);
}

void Block::wait_at(const Barrier& barrier) {
  Thread& thread = threads_[running_];
  thread.barrier = barrier;
  thread.fiber.yield();
}

void Block::require_together(int one, int other) const {
  const Barrier& a = threads_[one].barrier;
  const Barrier& b = threads_[other].barrier;
  if (a == b) return;
  if (a.scope == Barrier::Scope::Warp && a.function == b.function) {
    stop("the threads of a warp name different tiles: is the warp's index threadIdx.x / 32?",
         fmt::format("threads {} and {} of {}, in {}()", one, other, name_(), a.function));
  }
  stop("not all threads reach the same barrier",
       fmt::format("in {}, {}, but {}", name_(), described(one, a), described(other, b)));
}

}  // namespace uir::emulator
