#include <algorithm>

#include <fmt/core.h>

#include "dev/grade/excerpts.h"
#include "dev/grade/judge_options.h"
#include "dev/grade/test_folder.h"
#include "dev/reduce/reduce.h"

using namespace uir;

namespace {

constexpr uint64_t kStepsForACandidate = 200'000'000;

// The user's TEST accepts the candidate.
StillFails passes_test(const Input& original, const std::vector<std::string>& test,
                       double seconds) {
  const auto folder = std::make_shared<TestFolder>(original);
  const auto run = [=](const Input& candidate) {
    std::vector<std::string> command = test;
    command.push_back(folder->write("case.uir", candidate.bytes));
    return run_command(command, {.seconds = seconds});
  };
  if (const Ended first = run(original); !first.exited(0)) {
    throw UsageError(fmt::format("TEST must exit 0 on FILE itself, but it {}{}", first.describe(),
                                 quoted_lines(first.errors)));
  }
  return [=](const Input& candidate) { return run(candidate).exited(0); };
}

// The compiler gets the candidate wrong, and in the same way.
StillFails disagrees_alike(const cli::Tool& tool, const Input& original, JudgeOptions options) {
  const Finding first = judge(original, options);
  if (first.result == Finding::Result::Skipped) {
    throw UsageError("FILE cannot be judged: " + first.summary);
  }
  if (!first.failed())
    throw UsageError("the compiler gets FILE right, so there is nothing to keep");
  tool.note("keeping this failure: " + first.summary);
  options.max_steps = kStepsForACandidate;
  return [=](const Input& candidate) { return judge(candidate, options).summary == first.summary; };
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-reduce",
      .summary = "shrink a program for as long as it still shows a bug",
      .example = "uir-reduce examples/softmax.uir -- grep -q recip\n"
                 "uir-reduce failing.uir --compiler 'python3 my_compiler.py'",
      .details = "With TEST, a candidate is kept if TEST exits 0 when given its path as a last "
                 "argument. Without, it is kept if the compiler still gets it wrong in the same "
                 "way. Ctrl-C prints the smallest program so far.",
      .operands = "FILE [-- TEST...]",
      .min_operands = 1,
  });
  JudgeOptions options;
  std::vector<std::string> test;
  cli::add_judge_options(tool, options);
  cli::add_kind_option(tool, options.kind, "the command to test (default: what the file says)");
  tool.trailing(test);

  return tool.run(argc, argv, [&] {
    if (!test.empty() && (tool.given("compiler") || tool.given("oracle"))) {
      throw UsageError("give either TEST, or --compiler and --oracle");
    }
    cli::finish_judge_options(tool, options);
    const Input original = tool.read_input(tool.file());
    std::string best = original.bytes;
    const auto on_progress = [&](const std::string& text) {
      best = text;
      tool.note(fmt::format("{} lines, {} bytes", std::ranges::count(text, '\n'), text.size()));
    };
    int status = cli::kOk;
    try {
      reduce(original,
             test.empty() ? disagrees_alike(tool, original, options)
                          : passes_test(original, test, options.seconds),
             on_progress);
    } catch (const Interrupted&) {
      status = kInterruptedStatus;
    }
    tool.write(best);
    return status;
  });
}
