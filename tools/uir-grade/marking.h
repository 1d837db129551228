// Judges a list of tests, and prints each failure and the totals.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "dev/grade/judge.h"
#include "dev/grade/tally.h"

namespace uir {

class Marking {
 public:
  Marking(JudgeOptions options, std::optional<int> last_week, bool is_verbose)
      : options_(std::move(options)), last_week_(last_week), is_verbose_(is_verbose) {}

  void add(Input test);
  // Returns whether nothing failed.
  bool run(size_t jobs);

 private:
  struct Test {
    Input input;
    int week;  // 0 without a last week
  };

  void run_all(const std::vector<Test>& tests, size_t jobs);
  void record(const Test& test, const Finding& finding);

  JudgeOptions options_;
  std::optional<int> last_week_;
  bool is_verbose_;
  std::vector<Test> untimed_;
  std::vector<Test> timed_;
  Tally total_;
  std::map<int, Tally> by_week_;
};

}  // namespace uir
