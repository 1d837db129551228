#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "dev/grade/judge_options.h"
#include "dev/grade/tally.h"
#include "lang/text/directives.h"
#include "run/native/thread_pool.h"
#include "support/files.h"

using namespace uir;

namespace {

namespace fs = std::filesystem;

// Without -v. The end of a traceback is its useful part.
constexpr size_t kFirstLinesShown = 7;
constexpr size_t kLastLinesShown = 5;

std::vector<std::string> tests_in(const std::string& operand) {
  if (!fs::exists(operand)) throw FileError(operand + ": there is no such file or folder");
  if (!fs::is_directory(operand)) return {operand};
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(operand)) {
    if (entry.path().extension() == ".uir" && entry.is_regular_file())
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> find_tests(const cli::Tool& tool, const std::string& wanted) {
  std::vector<std::string> paths;
  for (const std::string& operand : tool.operands()) {
    try {
      for (std::string& path : tests_in(operand)) {
        if (path.find(wanted) != std::string::npos) paths.push_back(std::move(path));
      }
    } catch (const fs::filesystem_error& error) {
      throw FileError(fmt::format("{}: {}", error.path1().string(), error.code().message()));
    }
  }
  if (paths.empty()) throw UsageError("no .uir file was found to grade");
  return paths;
}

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
  if (finding.failed()) print_indented(opening_comment(test.bytes), is_verbose);
  print_indented(finding.summary + "\n" + finding.details, is_verbose);
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-grade",
      .summary = "test a compiler on .uir files",
      .example = "uir-grade --compiler ./mlc.sh examples",
      .details = "It applies the rules of the course's grader, with our interpreter as the "
                 "reference. It exits 1 if a test fails.",
      .operands = "FILE|DIR...",
      .min_operands = 1,
      .max_operands = SIZE_MAX,
  });
  JudgeOptions options;
  std::string wanted;
  bool is_verbose = false;
  size_t jobs = usable_cores();
  cli::add_judge_options(tool, options);
  cli::add_kind_option(tool, options.kind, "the command to test (default: what each file says)");
  tool.option(",k", "TEXT", wanted, "only the files whose path contains TEXT");
  tool.flag(",v", is_verbose, "list every test, and show failures in full");
  tool.option("jobs,j", "N", jobs, "run N tests at a time (default: one for each core)");

  return tool.run(argc, argv, [&] {
    cli::finish_judge_options(tool, options);
    if (tool.given("output")) throw UsageError("the results go to stdout as they come: use >");
    std::vector<Input> tests;
    for (const std::string& path : find_tests(tool, wanted)) tests.push_back(tool.read_input(path));

    size_t started = 0;
    Tally tally;
    const auto next = [&]() -> Work {
      if (started == tests.size()) return nullptr;
      return reporting([&, &test = tests[started++]] { throw judge(test, options); });
    };
    const auto done = [&](size_t number, const Ended& child) {
      const Finding finding = finding_of(child);
      tally.add(finding);
      report(tests[number], finding, is_verbose);
    };
    try {
      run_children(std::max<size_t>(jobs, 1), next, done);
    } catch (const Interrupted&) {
      return kInterruptedStatus;
    }
    tally.require_an_answer();
    fmt::print("{}\n", tally.text());
    return tally.has_failures() ? cli::kDiffers : cli::kOk;
  });
}
