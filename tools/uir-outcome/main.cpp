#include <climits>
#include <cstdio>
#include <string>

#include <fmt/core.h>

#include "driver/cli/tool.h"
#include "lang/check/stale_loads.h"
#include "lang/check/test_file.h"
#include "run/interpreter.h"
#include "support/files.h"

namespace {

using namespace uir;

struct Outcome {
  std::string_view word;
  std::string reason;
};

Outcome run_test(const cli::Tool& tool, const Program& program) {
  try {
    const Verdict verdict = Interpreter(program).check_asserts();
    if (verdict.kind == Verdict::Kind::Error)
      throw RuntimeError(verdict.origin, verdict.explanation);
    if (verdict.holds()) return {"MATCH"};
    return {"MISMATCH", fmt::format("assert failed: %{}\n{}{}", verdict.name, verdict.explanation,
                                    hint_on_stale_load(program, verdict.origin.statement))};
  } catch (const InvalidInput& past_a_limit) {
    const Diagnostics errors{diagnostic_of(past_a_limit)};
    return {"REJECTED", format_diagnostics(*program.source, errors, tool.style())};
  }
}

Outcome judge(const cli::Tool& tool, const std::string& path) {
  try {
    return run_test(tool, read_test_file(tool.read_input(path), {.fetch = tool.fetch()}));
  } catch (const OverBudget& error) {
    return {"OVERBUDGET", format_diagnostics(*error.source, error.errors, tool.style())};
  } catch (const InvalidProgram& error) {
    return {"REJECTED", format_diagnostics(*error.source, error.errors, tool.style())};
  } catch (const FileError& error) {
    return {"REJECTED", fmt::format("invalid: {}\n", printable(error.what(), PATH_MAX))};
  }
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-outcome",
      .summary = "give the 10-411 grader's outcome for each test file",
      .example = "echo '%q = div -7 2  %ok = assert %q -4' | uir-outcome --week=1",
      .details = "It prints MATCH, MISMATCH, REJECTED or OVERBUDGET, and then the file's name. The "
                 "reasons go to stderr, and the exit status is 0 whatever the outcomes.",
      .operands = "[FILE...]",
      .max_operands = SIZE_MAX,
  });
  return tool.run(argc, argv, [&] {
    if (tool.given("dialect") && tool.header().dialect == Dialect::Classic) {
      throw UsageError("only the 10-411 dialect has outcomes; for classic, use uir-run");
    }
    std::string lines;
    for (const std::string& path :
         tool.operands().empty() ? std::vector{tool.file()} : tool.operands()) {
      const Outcome outcome = judge(tool, path);
      std::fputs(outcome.reason.c_str(), stderr);
      lines += fmt::format("{} {}\n", outcome.word, path);
    }
    tool.write(lines);
    return cli::kOk;
  });
}
