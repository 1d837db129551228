#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "dev/grade/judge_options.h"
#include "marking.h"
#include "run/native/thread_pool.h"
#include "support/files.h"

using namespace uir;

namespace {

namespace fs = std::filesystem;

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

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-grade",
      .summary = "test a compiler on .uir files",
      .example = "uir-grade --compiler ./mlc.sh examples",
      .details =
          "It applies the rules of the course's grader, with our interpreter as the "
          "reference. With --week, it skips the tests of later weeks. It exits 1 if a test fails.",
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
    const std::optional<int> week =
        tool.given("week") ? std::optional(tool.header().week) : std::nullopt;
    Marking marking(options, week, is_verbose);
    for (const std::string& path : find_tests(tool, wanted)) marking.add(tool.read_input(path));
    try {
      return marking.run(std::max<size_t>(jobs, 1)) ? cli::kOk : cli::kDiffers;
    } catch (const Interrupted&) {
      return kInterruptedStatus;
    }
  });
}
