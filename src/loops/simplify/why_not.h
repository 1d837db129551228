// Explains why a rule did not apply, at the nodes where it came closest.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "loops/simplify/rewriter.h"

namespace uir {

class WhyNot {
 public:
  explicit WhyNot(Rule rule) : rule_(std::move(rule)) {}

  // To be called with every attempt of a run.
  void observe(const Attempt& attempt);
  std::string report(Dialect dialect) const;

 private:
  struct NearMiss {
    int closeness;
    StatementId statement;
    std::string text;
  };

  Rule rule_;
  size_t times_applied_ = 0;
  std::set<StatementId> applied_at_;
  std::vector<NearMiss> closest_;  // best first, and one for each statement
};

}  // namespace uir
