// One run of the fuzzer: the traps, then a test for each seed, and a shrunk file and a report for
// each new failure.
#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>

#include "dev/gen/generate.h"
#include "dev/grade/judge.h"
#include "dev/grade/tally.h"
#include "dev/traps/traps.h"

namespace uir {

struct CampaignOptions {
  GenerateOptions generate;  // with the first seed
  std::vector<Trap> traps;   // tried first
  JudgeOptions judge;
  bool varies_route = true;
  size_t count = SIZE_MAX;
  double seconds = 0;  // 0 for no limit
  size_t most_failures = 10;
  size_t jobs = 1;
  std::string folder = "failures";
  std::string flags;  // that a command to repeat a test needs, apart from its route
};

using Ops = std::set<std::string>;

class Campaign {
 public:
  explicit Campaign(CampaignOptions options) : options_(std::move(options)) {}

  // Throws Interrupted, after saving the failure that it was shrinking.
  void run();
  std::string summary() const;
  bool found_failures() const { return !saved_.empty(); }

 private:
  struct Trial {
    GenerateOptions generate;
    JudgeOptions judge;
    const Trap* trap = nullptr;  // takes the place of the seed's test

    Input test() const;
    std::string name(char gap) const;
  };

  // What shrinking has shown of the failures with one summary.
  struct Symptom {
    std::set<Ops> culprits;
    size_t repeats = 0;  // those that were not new
  };

  bool is_out_of_time() const;
  bool is_explained(const Trial& trial, const Finding& finding);
  Trial trial(size_t number) const;
  void take(size_t number, const Finding& finding);
  const Trap& most_basic_like(Trial trial, const Input& shrunk, const Finding& finding) const;
  void shrink_and_save(const Trial& trial, Finding finding);
  void save(const Trial& trial, const Input& test, const Finding& finding);

  CampaignOptions options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Tally tally_;
  std::map<std::string, Symptom> symptoms_;            // by summary
  std::set<std::string> saved_;                        // each one's summary and ops
  std::set<std::pair<TestKind, std::string>> sprung_;  // one report for each mistake is enough
};

}  // namespace uir
