#include <filesystem>

#include <fmt/core.h>

#include "dev/gen/generate.h"
#include "dev/grade/contract.h"
#include "dev/grade/judge_options.h"
#include "dev/traps/traps.h"
#include "support/files.h"

using namespace uir;

namespace {

// A test's comment must not claim what the oracle denies.
int check_with_oracle(const Draft& draft, const JudgeOptions& options) {
  const Input test{to_text(draft), "", false, draft.header.dialect, draft.header.week};
  const Directives directives = read_directives(draft.opening);
  const TestKind kind = directives.kind.value_or(TestKind::Run);
  std::string found;
  try {
    found = expectation_of_oracle(test, kind, options);
  } catch (const Finding& no_answer) {
    fmt::print(stderr, "uir-gen: {}\n", no_answer.summary);
    return cli::kDiffers;
  }
  const bool agrees = kind == TestKind::Run
                          ? draft.opening.starts_with("# expect: " + found)
                          : found == (directives.demands_refusal ? "invalid" : "pass");
  if (!agrees) fmt::print(stderr, "uir-gen: the oracle disagrees: its answer is {}\n", found);
  return agrees ? cli::kOk : cli::kDiffers;
}

void write_traps(const GenerateOptions& options, const std::filesystem::path& folder) {
  for (const Trap& trap : traps_for(options.header, options.kind)) {
    const std::filesystem::path place = folder / fmt::format("week{}", trap.week);
    std::error_code reported_by_write;
    std::filesystem::create_directories(place, reported_by_write);
    write_file(place / (trap.name() + ".uir"), trap.text);
  }
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-gen",
      .summary = "write a random test program",
      .example = "uir-gen --seed 7 --week 3 --kind render | uir-emit-c",
      .details = "The same options give the same program on every machine. --week leaves out the "
                 "ops of later weeks, in either dialect.",
      .operands = "",
      .max_operands = 0,
  });
  GenerateOptions options;
  JudgeOptions judge;
  std::string traps;
  tool.option("seed", "N", options.seed, "which program to write (default: 0)");
  cli::add_kind_option(tool, options.kind, "the command that it tests (default: the seed picks)");
  tool.flag("invalid", options.invalid, "spoil it with one small mistake");
  tool.flag("network", options.network, "write a small neural network, as a test of --fast-math");
  tool.option("traps", "DIR", traps, "instead, write the tests that are aimed at usual bugs there");
  cli::add_command_option(tool, "oracle", judge.oracle,
                          "exit 1 unless this compiler agrees with the test");
  return tool.run(argc, argv, [&] {
    options.header = tool.header();
    if (tool.given("traps")) {
      for (const char* name : {"seed", "invalid", "network", "oracle", "output"}) {
        if (tool.given(name)) throw UsageError(fmt::format("--traps does not go with --{}", name));
      }
      if (traps.empty()) throw UsageError("--traps takes a folder, and this one is empty");
      write_traps(options, traps);
      return cli::kOk;
    }
    const Draft draft = generate(options);
    tool.write(to_text(draft));
    return judge.oracle.empty() ? cli::kOk : check_with_oracle(draft, judge);
  });
}
