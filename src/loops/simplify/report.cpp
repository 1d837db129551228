#include "loops/simplify/report.h"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "loops/simplify/describe.h"

namespace uir {

Report::Report(const ReportOptions& options, const Program& input, SimplifyOptions& run)
    : options_(options), names_(input.sibling()) {
  if (options.stats) ops_before_ = count_ops(input.graph, input.roots());
  if (options.trace || options.stats) {
    run.observers.on_rewrite = [this](const Rewrite& rewrite) { add(rewrite); };
  }
  if (!options.why_not.empty()) {
    why_not_.emplace(rule_named(run.rules, options.why_not));
    run.observers.on_attempt = [this](const Attempt& attempt) { why_not_->observe(attempt); };
  }
}

void Report::add(const Rewrite& rewrite) {
  ++counts_[rewrite.rule];
  if (!options_.trace) return;
  fmt::print(stderr, "{}: {}: {} => {}\n", place_text(names_, rewrite.origin), rewrite.rule,
             rewrite.before, rewrite.after);
}

std::string Report::summary(const Program& output) const {
  std::string text = why_not_ ? why_not_->report(output.header.dialect) : "";
  if (!options_.stats) return text;
  std::vector<std::pair<std::string, size_t>> rows(counts_.begin(), counts_.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second; });
  size_t total = 0;
  for (const auto& [rule, count] : rows) {
    text += fmt::format("{:7} {}\n", count, rule);
    total += count;
  }
  return text + fmt::format("{:7} in all; {} ops became {}\n", total, ops_before_,
                            count_ops(output.graph, output.roots()));
}

}  // namespace uir
