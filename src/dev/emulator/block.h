// Runs the threads of one block, one at a time and in a fixed order.
//
// A thread runs until it reaches a barrier or its end. A warp runs until it needs the rest of the
// block. So no thread is ever ahead of another by chance, and a race has one outcome in each order.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "dev/emulator/fiber.h"
#include "dev/emulator/interface.h"

namespace uir::emulator {

enum class Order : uint8_t { Rising, Falling };

// The one of `count` things that has this turn.
inline int in_order(Order order, int turn, int count) {
  return order == Order::Rising ? turn : count - 1 - turn;
}

// Where a thread has stopped.
struct Barrier {
  enum class Scope : uint8_t { End, Block, Warp };

  Scope scope = Scope::End;
  std::string_view function;
  int line = 0;
  const void* tile = nullptr;
  size_t row_bytes = 0;

  friend bool operator==(const Barrier&, const Barrier&) = default;
};

class Block {
 public:
  // It keeps `thread_index` at the thread that is running.
  Block(Order order, int& thread_index) : order_(order), running_(thread_index) {}

  // `name` is for messages.
  void run(int threads, uir_emulator::KernelCall call, std::function<std::string()> name);
  // For the thread that is running.
  void wait_at(const Barrier& barrier);

 private:
  struct Thread {
    explicit Thread(std::function<void()> body) : fiber(std::move(body)) {}

    Fiber fiber;
    Barrier barrier;
  };

  void run_warp(int first, int count);
  void require_together(int one, int other) const;

  Order order_;
  int& running_;
  std::deque<Thread> threads_;
  uir_emulator::KernelCall call_{};
  std::function<std::string()> name_;
};

}  // namespace uir::emulator
