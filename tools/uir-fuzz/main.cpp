#include <fmt/core.h>

#include "campaign.h"
#include "dev/grade/judge_options.h"
#include "run/native/thread_pool.h"

using namespace uir;

namespace {

constexpr double kDefaultSeconds = 60;
constexpr uint64_t kStepsForATest = 20'000'000;

std::string flag(std::string_view name, const std::string& value) {
  return value.empty() ? "" : fmt::format(" --{}={}", name, cli::shell_word(value));
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-fuzz",
      .summary = "find and shrink the programs that a compiler gets wrong",
      .example = "uir-fuzz --count 200 --skip=cc\n"
                 "uir-fuzz --compiler 'python3 my_compiler.py' --week 3 --seconds 60",
      .details = "It tries traps for the usual bugs, and then random programs. Each distinct "
                 "failure is saved as a .uir file and a report. It exits 1 if there is one. "
                 "Without --compiler, it tests our own passes on random programs.",
      .operands = "",
      .max_operands = 0,
  });
  CampaignOptions options{.judge = {.max_steps = kStepsForATest}};
  options.jobs = usable_cores();
  cli::add_judge_options(tool, options.judge);
  cli::add_kind_option(tool, options.generate.kind, "test only this command");
  tool.option("seed", "N", options.generate.seed, "skip the traps, and start at this seed");
  tool.option("count", "N", options.count, "stop after N programs");
  tool.option("seconds", "N", options.seconds,
              "stop after N seconds (default: 60, without --count)");
  tool.option("max-failures", "N", options.most_failures, "stop after saving N (default: 10)");
  tool.option("out", "DIR", options.folder, "where to save them (default: failures)");
  tool.option("jobs,j", "N", options.jobs, "run N tests at a time (default: one for each core)");

  return tool.run(argc, argv, [&] {
    cli::finish_judge_options(tool, options.judge);
    if (tool.given("output")) throw UsageError("failures go to a folder: use --out");
    if (options.jobs == 0 || options.most_failures == 0) {
      throw UsageError("--jobs and --max-failures must be at least 1");
    }
    if (!tool.given("count") && !tool.given("seconds")) options.seconds = kDefaultSeconds;
    options.generate.header = tool.header();
    if (!options.judge.compiler.empty() && !tool.given("seed"))
      options.traps = traps_for(options.generate.header, options.generate.kind);
    options.varies_route = !tool.given("target") && !tool.given("threads");
    options.flags = cli::dialect_flags(tool) + flag("compiler", options.judge.compiler) +
                    flag("oracle", options.judge.oracle) + flag("cc", options.judge.cc) +
                    flag("cxx", options.judge.cxx);
    if (tool.given("timeout")) options.flags += fmt::format(" --timeout={}", options.judge.seconds);
    Campaign campaign(options);
    int status = kInterruptedStatus;
    try {
      campaign.run();
      status = campaign.found_failures() ? cli::kDiffers : cli::kOk;
    } catch (const Interrupted&) {
      fmt::print("interrupted\n");
    }
    fmt::print("{}", campaign.summary());
    return status;
  });
}
