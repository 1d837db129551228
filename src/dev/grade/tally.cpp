#include "dev/grade/tally.h"

#include <fmt/core.h>

#include "dev/grade/contract.h"
#include "ir/error.h"

namespace uir {

void Tally::add(const Finding& finding) {
  switch (finding.result) {
    case Finding::Result::Passed: ++passed_; break;
    case Finding::Result::Failed: ++failed_; break;
    case Finding::Result::Skipped:
      ++skipped_;
      if (finding.summary.starts_with(kOracleFault)) oracle_fault_ = finding.summary;
  }
}

std::string Tally::text() const {
  return fmt::format("{} passed, {} failed, {} skipped", passed_, failed_, skipped_);
}

void Tally::require_an_answer() const {
  if (passed_ + failed_ > 0 || oracle_fault_.empty()) return;
  throw UsageError("every test was skipped: " + oracle_fault_);
}

}  // namespace uir
