// What --trace, --stats and --why-not say about one run of the simplifier.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "loops/simplify/simplify.h"
#include "loops/simplify/why_not.h"

namespace uir {

struct ReportOptions {
  bool trace = false;
  bool stats = false;
  std::string why_not;  // a rule's name
};

class Report {
 public:
  // Sets the observers of `run`. The trace goes to stderr as it happens, so that it is there even
  // if the rules do not end. Throws UsageError if there is no such rule to ask about.
  Report(const ReportOptions& options, const Program& input, SimplifyOptions& run);
  Report(const Report&) = delete;

  // The counts and the explanation, if they were asked for.
  std::string summary(const Program& output) const;

 private:
  void add(const Rewrite& rewrite);

  ReportOptions options_;
  Program names_;  // the input without its graph
  int64_t ops_before_ = 0;
  std::map<std::string, size_t> counts_;
  std::optional<WhyNot> why_not_;
};

}  // namespace uir
