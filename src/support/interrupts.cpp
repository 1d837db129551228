// The list of things to undo changes only while interrupts are held, so the handler never finds it
// half changed.
#include "support/interrupts.h"

#include <array>
#include <utility>
#include <vector>

namespace uir {
namespace {

constexpr std::array kInterrupts{SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};

sigset_t all_interrupts() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : kInterrupts) sigaddset(&set, signal);
  return set;
}

std::vector<const std::function<void()>*>& to_undo() {
  static std::vector<const std::function<void()>*> list;
  return list;
}

volatile std::sig_atomic_t& was_interrupted() {
  static volatile std::sig_atomic_t flag = 0;
  return flag;
}

void note_interrupt(int /*signal*/) { was_interrupted() = 1; }

void undo_and_die(int signal) {
  for (; !to_undo().empty(); to_undo().pop_back()) (*to_undo().back())();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Only where the handler is `from`, so that an interrupt which is ignored, as under nohup, stays
// so.
void change_handlers(void (*from)(int), void (*to)(int)) {
  for (const int signal : kInterrupts) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != from) continue;
    action.sa_handler = to;
    action.sa_mask = all_interrupts();
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

OnInterrupt::OnInterrupt(std::function<void()> undo) : undo_(std::move(undo)) {
  const InterruptsHeld held;
  to_undo().push_back(&undo_);
  change_handlers(SIG_DFL, undo_and_die);
}

OnInterrupt::~OnInterrupt() {
  const InterruptsHeld held;
  std::erase(to_undo(), &undo_);
  if (to_undo().empty()) change_handlers(undo_and_die, SIG_DFL);
}

InterruptsHeld::InterruptsHeld() {
  const sigset_t set = all_interrupts();
  pthread_sigmask(SIG_BLOCK, &set, &before_);
}

InterruptsHeld::~InterruptsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note_interrupt);
}

void throw_if_interrupted() {
  if (was_interrupted() != 0) throw Interrupted();
}

void reset_interrupts() {
  to_undo().clear();
  was_interrupted() = 0;
  change_handlers(note_interrupt, SIG_DFL);
  const sigset_t set = all_interrupts();
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

}  // namespace uir
