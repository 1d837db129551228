#include "tune/race.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <sstream>

#include <fmt/core.h>

#include "lang/text/marks.h"
#include "run/native/ticks.h"
#include "support/process.h"
#include "support/random.h"
#include "tune/stopwatch.h"

namespace uir::tuner {
namespace {

constexpr double kTurnSeconds = 0.01;
constexpr double kFarAhead = 2;
// Of the largest element. Under --fast-math a schedule may reorder a sum.
constexpr double kTolerance = 1e-3;
constexpr int kOtherResults = 1;

double quantile_of(std::vector<double> values, double quantile) {
  std::ranges::sort(values);
  return values[std::lround(quantile * static_cast<double>(values.size() - 1))];
}

double seconds_in(const std::map<NodeId, double>& seconds, const Places& places) {
  double total = 1e-12;  // so that work which is done at compile time has a ratio
  for (const auto& [place, taken] : seconds)
    total += places.empty() || places.contains(place) ? taken : 0;
  return total;
}

// Integers are small, since they may be indexes or counts.
uint32_t random_element(DType dtype, Random& random) {
  if (dtype != DType::F32) return random.below(dtype == DType::Bool ? 2 : 8);
  return std::bit_cast<uint32_t>(static_cast<float>(random.between(-1000000, 1000000)) * 1e-6F);
}

RunInputs with_random_contents(const Program& program, RunInputs inputs) {
  Random random(1);
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    const NodeId buffer = program.buffers[i];
    if (inputs.buffers.contains(i) || marks_of(program.graph, buffer).is_constant) continue;
    Bits bits = initial_contents(program, buffer);
    if (std::ranges::any_of(bits, [](uint32_t element) { return element != 0; })) continue;
    for (uint32_t& element : bits) element = random_element(program.graph[buffer].dtype, random);
    inputs.buffers[i] = std::move(bits);
  }
  return inputs;
}

bool agree(const Tensor& a, const Tensor& b, bool is_exact) {
  if (a.dtype != DType::F32) return a.bits == b.bits;
  double largest = 0;
  for (const uint32_t bits : a.bits) {
    const double x = std::abs(std::bit_cast<float>(bits));
    if (std::isfinite(x)) largest = std::max(largest, x);
  }
  return std::ranges::equal(a.bits, b.bits, [&](uint32_t left, uint32_t right) {
    const double x = std::bit_cast<float>(left);
    const double y = std::bit_cast<float>(right);
    return left == right || (std::isnan(x) && std::isnan(y)) ||
           (!is_exact && std::abs(x - y) <= kTolerance * largest);
  });
}

}  // namespace

double Times::before(const Places& places) const {
  std::vector<double> seconds;
  seconds.reserve(rounds_.size());
  for (const Round& round : rounds_) seconds.push_back(seconds_in(round[0], places));
  return quantile_of(std::move(seconds), 0.5);
}

double Times::ratio(const Places& places, double quantile) const {
  std::vector<double> ratios;
  ratios.reserve(rounds_.size());
  for (const Round& round : rounds_)
    ratios.push_back(seconds_in(round[1], places) / seconds_in(round[0], places));
  return quantile_of(std::move(ratios), quantile);
}

Track::Track(const Program& program, RunInputs inputs, bool is_exact)
    : start_(program, with_random_contents(program, std::move(inputs))),
      buffers_(program, {}),
      is_exact_(is_exact) {}

// Gives the median seconds of each loop. A program may feed on its results, so it starts afresh.
std::vector<double> Track::take_turn(const Contender& contender, double seconds) const {
  std::vector<void*> arguments;
  if (contender.weights_bytes != 0) arguments.push_back(contender.weights.get());
  for (size_t i = 0; i < buffers_.sizes().size(); ++i) {
    std::memcpy(buffers_.pointers()[i], start_.pointers()[i], buffers_.sizes()[i]);
    arguments.push_back(buffers_.pointers()[i]);
  }
  const Stopwatch turn;
  contender.kernel(arguments);
  // Unless a call is long, the first only brings the caches back from the other's turn.
  if (turn.seconds() < 5 * seconds) {
    take_seconds_between_ticks();
    contender.kernel(arguments);
    while (turn.seconds() < seconds) contender.kernel(arguments);
  }
  std::vector<double> medians;
  for (std::vector<double>& samples : take_seconds_between_ticks())
    medians.push_back(quantile_of(std::move(samples), 0.5));
  return medians;
}

// Prints the seconds of the first's loops and then the second's, for each round.
int Track::run_leg(const Pair& originals, Length length, size_t leg) const {
  std::array pair{*originals[0], *originals[1]};
  for (const size_t side : {leg % 2, 1 - leg % 2}) {
    const char* weights = originals[side]->weights.get();
    pair[side].weights = aligned_bytes(pair[side].weights_bytes);
    std::copy_n(weights, pair[side].weights_bytes, pair[side].weights.get());
  }
  take_turn(pair[0], 0);
  const std::vector<Tensor> expected = buffers_.contents();
  take_turn(pair[1], 0);
  for (size_t i = 0; i < expected.size(); ++i) {
    if (!agree(expected[i], buffers_.contents(i), is_exact_)) return kOtherResults;
  }

  const Stopwatch race;
  std::array<size_t, 2> far_leads{};
  for (size_t round = 0; round < length.rounds || race.seconds() < length.seconds; ++round) {
    std::array<std::vector<double>, 2> seconds;
    for (const size_t side : {round % 2, 1 - round % 2})
      seconds[side] = take_turn(pair[side], kTurnSeconds);
    for (const size_t side : {0, 1}) {
      for (const double taken : seconds[side]) fmt::print("{} ", taken);
      const auto total = [&](size_t of) {
        return std::reduce(seconds[of].begin(), seconds[of].end());
      };
      far_leads[side] += total(side) * kFarAhead < total(1 - side) ? 1 : 0;
    }
    fmt::print("\n");
    if (round == 2 && std::ranges::max(far_leads) == 3) break;
  }
  return 0;
}

Times Track::race(const Contender& first, const Contender& second, Length length,
                  double call_seconds) const {
  const Pair pair{&first, &second};
  const double limit = 5 + static_cast<double>(first.weights_bytes) * 2e-8 + length.seconds +
                       20 * static_cast<double>(length.rounds) * call_seconds;
  std::string output;
  for (size_t leg = 0; leg < length.legs; ++leg) {
    const Ended ended =
        run_child([&] { return run_leg(pair, length, leg); }, call_seconds == 0 ? 0 : limit);
    if (ended.exited(kOtherResults)) throw Disqualified("gave other results");
    if (!ended.exited(0)) throw Disqualified(ended.describe());
    output += ended.output;
  }

  std::vector<Times::Round> rounds(std::ranges::count(output, '\n'));
  std::istringstream numbers(output);
  for (Times::Round& round : rounds) {
    for (const size_t side : {0, 1}) {
      for (const NodeId place : pair[side]->places) {
        double taken = 0;
        numbers >> taken;
        round[side][place] += taken;
      }
    }
  }
  return Times(std::move(rounds));
}

}  // namespace uir::tuner
