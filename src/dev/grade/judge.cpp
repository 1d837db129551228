#include "dev/grade/judge.h"

#include <cstdio>
#include <utility>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "dev/grade/contract.h"
#include "dev/grade/excerpts.h"
#include "dev/grade/stages.h"
#include "ir/error.h"
#include "support/files.h"

namespace uir {
namespace {

constexpr int kBadSetUp = 64;  // a child's status, other than a Finding::Result

Finding attempt(const std::function<void()>& checks) {
  try {
    checks();
    return {};
  } catch (const Finding& finding) {
    return finding;
  }
}

}  // namespace

Finding judge(const Input& test, const JudgeOptions& options) {
  return attempt(
      [&] { (options.compiler.empty() ? check_stages : check_contract)(test, options); });
}

void fail(std::string summary, std::string details) {
  if (!details.empty() && !details.ends_with('\n')) details += '\n';
  throw Finding{Finding::Result::Failed, std::move(summary), std::move(details)};
}

void skip(std::string why) { throw Finding{Finding::Result::Skipped, std::move(why)}; }

void require_started(const std::string& command, const Ended& ended) {
  // A shell's statuses for "not executable" and "not found".
  if (!ended.exited(126) && !ended.exited(127)) return;
  throw UsageError(fmt::format("cannot start `{}`: it {}{}", command, ended.describe(),
                               quoted_lines(ended.errors)));
}

Work reporting(std::function<void()> checks) {
  return [checks = std::move(checks)] {
    try {
      const Finding finding = attempt(checks);
      fmt::print("{}\n{}", finding.summary, finding.details);
      return static_cast<int>(finding.result);
    } catch (const UsageError& error) {
      fmt::print("{}", error.what());
      return kBadSetUp;
    } catch (const FileError& error) {
      fmt::print("{}", error.what());
      return kBadSetUp;
    }
  };
}

Finding finding_of(const Ended& child) {
  if (child.exited(kBadSetUp)) throw UsageError(child.output);
  for (const auto result :
       {Finding::Result::Passed, Finding::Result::Skipped, Finding::Result::Failed}) {
    if (!child.exited(static_cast<int>(result)) || child.output.empty()) continue;
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(child.output, absl::MaxSplits('\n', 1));
    return {result, parts.first, parts.second};
  }
  return {Finding::Result::Failed, "our own check " + child.describe(), child.errors + "\n"};
}

}  // namespace uir
