// Counts the findings of a run of tests.
#pragma once

#include <string>

#include "dev/grade/judge.h"

namespace uir {

class Tally {
 public:
  void add(const Finding& finding);
  bool has_failures() const { return failed_ > 0; }
  // "3 passed, 1 failed, 0 skipped"
  std::string text() const;
  // An oracle that starts but answers nothing, like `python3 nosuch.py`, must not look like
  // success. Throws UsageError if every test was skipped, and the oracle was to blame.
  void require_an_answer() const;

 private:
  size_t passed_ = 0;
  size_t failed_ = 0;
  size_t skipped_ = 0;
  std::string oracle_fault_;
};

}  // namespace uir
