// Times two builds against each other.
//
// Each runs the whole program, so every kernel meets the data and the caches that it will meet in
// use. The two take short turns, and only times from one round are compared: what slows the machine
// for a while then slows both. It all happens in a child process, which may crash or hang.
#pragma once

#include <array>
#include <map>
#include <stdexcept>

#include "run/native/native_run.h"
#include "tune/subject.h"

namespace uir::tuner {

// The second contender crashed, hung or gave other results.
struct Disqualified : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The seconds of one call. No places stand for the whole program.
class Times {
 public:
  using Round = std::array<std::map<NodeId, double>, 2>;
  explicit Times(std::vector<Round> rounds) : rounds_(std::move(rounds)) {}

  // The first contender's median.
  double before(const Places& places = {}) const;
  // The second's time over the first's: that of the median round, or of another quantile.
  double ratio(const Places& places = {}, double quantile = 0.5) const;

 private:
  std::vector<Round> rounds_;
};

// Where memory lands changes a time by several percent, so each leg is a new process with new
// pages. It lasts for the rounds and for the seconds, unless one contender is far ahead.
struct Length {
  size_t legs;
  size_t rounds;
  double seconds;
};

class Track {
 public:
  // A buffer that is not in `inputs`, and is all zeros, gets random contents.
  Track(const Program& program, RunInputs inputs, bool is_exact);

  // `call_seconds` is about what the first takes, or 0 for no time limit. Throws Disqualified.
  Times race(const Contender& first, const Contender& second, Length length,
             double call_seconds) const;

 private:
  using Pair = std::array<const Contender*, 2>;

  int run_leg(const Pair& originals, Length length, size_t leg) const;
  std::vector<double> take_turn(const Contender& contender, double seconds) const;

  const NativeBuffers start_;
  const NativeBuffers buffers_;  // both contenders use these, so that they have the same pages
  const bool is_exact_;
};

}  // namespace uir::tuner
