#include "run/native/ticks.h"

#include <chrono>
#include <utility>

#include <fmt/core.h>

namespace uir {
namespace {

using Clock = std::chrono::steady_clock;

// More would add nothing to a median.
constexpr size_t kMostSamples = 1000;

struct Ticks {
  Clock::time_point last;
  std::vector<std::vector<double>> seconds;
};

Ticks& ticks() {
  thread_local Ticks all;
  return all;
}

}  // namespace

void tick(int32_t kernel) {
  auto& [last, seconds] = ticks();
  if (kernel > 0) {
    const std::chrono::duration<double> taken = Clock::now() - last;
    if (std::ssize(seconds) < kernel) seconds.resize(kernel);
    if (seconds[kernel - 1].size() < kMostSamples) seconds[kernel - 1].push_back(taken.count());
  }
  last = Clock::now();
}

std::vector<std::vector<double>> take_seconds_between_ticks() {
  return std::exchange(ticks().seconds, {});
}

std::string duration_text(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.2f} us", seconds * 1e6);
}

}  // namespace uir
