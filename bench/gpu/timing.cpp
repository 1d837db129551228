// Checks each contender's first run against the program's C, and then times them in turns.
#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "race.h"

namespace uir::bench {
namespace {

// A result that may round differently must be this close, relative to the largest element.
constexpr float kTolerance = 1e-4F;
constexpr int kWarmUpTurns = 3;
constexpr int kTurns = 21;

bool agrees(const Tensor& got, const Tensor& expected, Check check) {
  if (expected.dtype != DType::F32) return got.bits == expected.bits;
  float largest = 0;
  for (uint32_t bits : expected.bits)
    largest = std::max(largest, std::abs(std::bit_cast<float>(bits)));
  return std::ranges::equal(got.bits, expected.bits, [&](uint32_t a, uint32_t b) {
    const auto x = std::bit_cast<float>(a);
    const auto y = std::bit_cast<float>(b);
    return a == b || (std::isnan(x) && std::isnan(y)) ||
           (check == Check::Close && std::abs(x - y) <= kTolerance * largest);
  });
}

struct Runner {
  const Contender* contender;
  GpuKernel kernel;
  std::vector<double> seconds;

  double median() {
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
  }
};

bool first_run_is_right(Runner& runner, const Race& race, const std::vector<Tensor>& expected) {
  const Check check = runner.contender->check;
  if (check == Check::None) return true;
  const NativeBuffers buffers(race.program, race.inputs);
  runner.kernel.upload(buffers);
  runner.kernel.run();
  runner.kernel.download(buffers);
  for (size_t i = 0; i < expected.size(); ++i) {
    if (agrees(buffers.contents(i), expected[i], check)) continue;
    fmt::print(stderr, "FAILED {}, {}: buffer {} is not what the C gives\n", race.name,
               runner.contender->name, i);
    return false;
  }
  return true;
}

void print_line(const Race& race, std::vector<Runner>& runners) {
  fmt::print("{:24}", race.name);
  for (Runner& runner : runners) {
    const Contender& contender = *runner.contender;
    fmt::print("  {} {:.3f} ms", contender.name, runner.median() * 1e3);
    if (!race.peer || &runner == &runners.back()) continue;
    fmt::print(", speed {:.2f}", runners.back().median() / runner.median());
    if (contender.target > 0) fmt::print(" (target {})", contender.target);
  }
  fmt::print("\n");
}

}  // namespace

bool run_race(const Race& race) {
  const LoadedKernel c(race.c, race.program.parameters().size());
  const std::vector<Tensor> expected = final_buffers(c, race.program, race.inputs);
  std::vector<Runner> runners;
  runners.reserve(race.ours.size() + 1);
  for (const Contender& ours : race.ours) runners.push_back({&ours, GpuKernel(ours.cuda)});
  if (race.peer) runners.push_back({&*race.peer, GpuKernel(race.peer->cuda)});

  bool all_right = true;
  for (Runner& runner : runners) all_right &= first_run_is_right(runner, race, expected);
  if (!all_right) return false;
  for (int turn = -kWarmUpTurns; turn < kTurns; ++turn) {
    for (Runner& runner : runners) {
      const double seconds = runner.kernel.run();
      if (turn >= 0) runner.seconds.push_back(seconds);
    }
  }
  print_line(race, runners);
  return true;
}

}  // namespace uir::bench
