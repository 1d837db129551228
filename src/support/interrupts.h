// Ctrl-C, and the other signals that end a process. They run no destructors, so whatever must not
// outlive the process says here how it is undone.
#pragma once

#include <csignal>
#include <functional>

namespace uir {

// While this lives, an interrupt calls `undo` before it ends the process. The newest goes first.
// `undo` runs in a signal handler, so it may not allocate.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> undo);
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;
  ~OnInterrupt();

 private:
  std::function<void()> undo_;
};

// While this lives, interrupts wait. A thread that is started meanwhile never gets one.
class InterruptsHeld {
 public:
  InterruptsHeld();
  InterruptsHeld(const InterruptsHeld&) = delete;
  InterruptsHeld& operator=(const InterruptsHeld&) = delete;
  ~InterruptsHeld();

 private:
  sigset_t before_{};
};

// For a tool that has something to show for half a run. After this, SIGINT and SIGTERM end nothing
// by themselves: the next wait for a child (support/process.h) throws Interrupted.
void catch_interrupts();
void throw_if_interrupted();
struct Interrupted {};
// What a shell reports for a command that Ctrl-C stopped.
constexpr int kInterruptedStatus = 130;

// For a new child process: it has nothing to undo yet, and holds and catches no interrupt.
void reset_interrupts();

}  // namespace uir
