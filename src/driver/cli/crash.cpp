// A signal handler may not allocate or format, so its texts are made beforehand. It has a stack of
// its own, since the signal may mean that the real one is full.
#include "driver/cli/crash.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>
#include <utility>

namespace uir::cli {
namespace {

struct LastWords {
  std::string for_stderr;
  std::string for_stdout;
  int status = 0;
};

LastWords& last_words() {
  static LastWords words;
  return words;
}

void say_last_words(int /*signal*/) {
  const LastWords& words = last_words();
  std::ignore = write(STDERR_FILENO, words.for_stderr.data(), words.for_stderr.size());
  std::ignore = write(STDOUT_FILENO, words.for_stdout.data(), words.for_stdout.size());
  _exit(words.status);
}

}  // namespace

void on_crash(std::string for_stderr, std::string for_stdout, int status) {
  last_words() = {std::move(for_stderr), std::move(for_stdout), status};

  static std::array<char, 1 << 16> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  if (stack_t old{}; sigaltstack(nullptr, &old) == 0 && old.ss_flags == SS_DISABLE) {
    sigaltstack(&stack, nullptr);
  }

  struct sigaction action {};
  action.sa_handler = say_last_words;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    // A sanitizer that got here first has more to tell.
    if (struct sigaction old{};
        sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL) {
      sigaction(signal, &action, nullptr);
    }
  }
}

}  // namespace uir::cli
