// A search for faster schedules. Each trial builds the whole program with a candidate for each of
// its heavier kernels at once, and races that against the best so far (race.h). A kernel's
// candidate is kept if it wins there, and then again in a longer race.
#pragma once

#include <deque>
#include <functional>

#include "support/random.h"
#include "tune/race.h"
#include "tune/stopwatch.h"

namespace uir::tuner {

struct Progress {
  double seconds;
  int64_t candidates;  // that were timed
  double speedup;      // of the program, as the races so far make it
  std::string news;    // if there is any
};

struct Outcome {
  Changes changes;  // from the start to the best, with those that are none
  Times times;
};

class Search {
 public:
  using Listener = std::function<void(const Progress&)>;

  Search(const Subject& subject, const Track& track, const Entries& start, uint64_t seed,
         Listener listener);

  // Stops after the trial in which the time is up, or when it finds nothing new to try. It throws
  // Interrupted, after which `so_far` still holds.
  void run(double seconds);
  Changes so_far() const { return changes_between(start_.entries, best_.entries); }
  // Times the best against the start once more. If it is not faster, the start is the best.
  Outcome finish();

 private:
  Changes propose();
  Changes short_steps();
  Changes untried(const Entries& entries);
  bool is_worth_a_try(const Places& places);
  void try_out(const Changes& changes);
  void tell(std::string news = "") const;

  const Subject& subject_;
  const Track& track_;
  const Listener listener_;
  const Stopwatch clock_;
  Random random_;
  const Contender start_;
  Contender best_;
  Times latest_;  // of a race that the best was in
  std::set<std::string> tried_;
  std::deque<Changes> waiting_;
  int64_t candidates_ = 0;
  double speedup_ = 1;
};

// As "%sum", or "%max and 2 more".
std::string name_of(const Change& change);

}  // namespace uir::tuner
