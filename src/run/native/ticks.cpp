#include "run/native/ticks.h"

#include <chrono>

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

const std::vector<std::vector<double>>& seconds_between_ticks() { return ticks().seconds; }

}  // namespace uir
