#include "marking.h"

#include <array>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "dev/draft/week.h"
#include "lang/text/diagnostic.h"

namespace uir {
namespace {

// Without -v. The end of a traceback is its useful part.
constexpr size_t kFirstLinesShown = 7;
constexpr size_t kLastLinesShown = 5;

void print_indented(const std::string& text, bool is_verbose) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipEmpty());
  if (!is_verbose && lines.size() > kFirstLinesShown + 1 + kLastLinesShown) {
    lines[kFirstLinesShown] = "... (-v shows the rest)";
    lines.erase(lines.begin() + kFirstLinesShown + 1, lines.end() - kLastLinesShown);
  }
  for (const std::string& line : lines) {
    fmt::print("  {}\n", printable(line, is_verbose ? SIZE_MAX : 160));
  }
}

void report(const Input& test, const Finding& finding, bool is_verbose) {
  const bool is_qualified = finding.result == Finding::Result::Passed && !finding.summary.empty();
  if (!finding.failed() && !is_qualified && !is_verbose) return;
  constexpr std::array kWords{"ok", "skip", "FAIL"};
  fmt::print("{} {}\n", kWords[static_cast<size_t>(finding.result)],
             printable(test.path, SIZE_MAX));
  for (const std::string& line : read_directives(finding.failed() ? test.bytes : "").lines) {
    if (!line.starts_with(kRuleLabel) && !line.starts_with(kMistakeLabel))
      print_indented("# " + line, is_verbose);
  }
  const size_t advice = std::min(finding.details.rfind(kMistakeLabel), finding.details.size());
  print_indented(finding.summary + "\n" + finding.details.substr(0, advice), is_verbose);
  print_indented(finding.details.substr(advice), /*is_verbose=*/true);
}

}  // namespace

void Marking::add(Input test) {
  const int week = last_week_ ? week_of_test(test) : 0;
  if (last_week_ && week > *last_week_) {
    return record({std::move(test), week},
                  {Finding::Result::Skipped, fmt::format("it is a test of week {}", week)});
  }
  (read_directives(test.bytes).speed ? timed_ : untimed_).push_back({std::move(test), week});
}

bool Marking::run(size_t jobs) {
  run_all(untimed_, jobs);
  run_all(timed_, 1);
  total_.require_an_answer();
  for (const auto& [week, tally] : by_week_) {
    if (by_week_.size() > 1) fmt::print("week {}: {}\n", week, tally.text());
  }
  fmt::print("{}\n", total_.text());
  return !total_.has_failures();
}

void Marking::run_all(const std::vector<Test>& tests, size_t jobs) {
  size_t started = 0;
  const auto next = [&]() -> Work {
    if (started == tests.size()) return nullptr;
    return reporting([&, &test = tests[started++]] { throw judge(test.input, options_); });
  };
  run_children(jobs, next, [&](size_t number, const Ended& child) {
    record(tests[number], finding_of(child));
  });
}

void Marking::record(const Test& test, const Finding& finding) {
  total_.add(finding);
  by_week_[test.week].add(finding);
  report(test.input, finding, is_verbose_);
}

}  // namespace uir
