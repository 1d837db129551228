#include "support/progress.h"

#include <unistd.h>

#include <condition_variable>
#include <cstdio>

#include <fmt/core.h>

namespace uir {

ProgressLine::ProgressLine(std::string what) {
  if (isatty(STDERR_FILENO) == 0) return;
  ticker_ = std::jthread([what = std::move(what)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    int seconds = 0;
    while (!sleeper.wait_for(lock, stop, std::chrono::seconds(1),
                             [&] { return stop.stop_requested(); }))
      fmt::print(stderr, "\r{}: {} s", what, ++seconds);
    if (seconds > 0) fmt::print(stderr, "\r\33[K");
  });
}

}  // namespace uir
