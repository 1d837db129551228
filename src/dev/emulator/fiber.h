// A function with a stack of its own, which runs only when it is resumed and until it yields.
#pragma once

#include <csetjmp>
#include <functional>
#include <memory>

namespace uir::emulator {

class Fiber {
 public:
  // When `body` returns, the fiber yields. It starts `body` anew if it is resumed again.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  void resume();
  void yield();

 private:
  static void start();

  std::function<void()> body_;
  std::shared_ptr<void> stack_;
  bool has_started_ = false;
  std::jmp_buf own_{};
  std::jmp_buf caller_{};
};

}  // namespace uir::emulator
