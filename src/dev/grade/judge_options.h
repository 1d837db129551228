// The options of the tools that test a compiler.
#pragma once

#include <filesystem>
#include <string>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "dev/grade/judge.h"
#include "driver/passes.h"
#include "lang/text/pipe.h"

namespace uir::cli {

// One word for a shell.
inline std::string shell_word(const std::string& word) {
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

// The flags that say how this tool reads programs, each after a space.
inline std::string dialect_flags(const Tool& tool) {
  const Header header = tool.header();
  return (tool.given("dialect") ? " --dialect=" + std::string(spelling(header.dialect)) : "") +
         (tool.given("week") ? " --week=" + std::to_string(header.week) : "");
}

inline void add_kind_option(Tool& tool, std::optional<TestKind>& kind, std::string_view help) {
  tool.option(
      "kind", "run|simplify|render|render-cuda",
      [&](const std::string& word) { kind = parse_test_kind(word); }, help);
}

// An empty CMD is likely an unset shell variable, and must not quietly mean the default.
inline void add_command_option(Tool& tool, const std::string& name, std::string& command,
                               std::string_view help) {
  const auto set = [name, &command](const std::string& text) {
    if (text.find_first_not_of(" \t\n") == std::string::npos) {
      throw UsageError("--" + name + " takes a command, and this one is empty");
    }
    command = text;
  };
  tool.option(name, "CMD", set, help);
}

inline void add_judge_options(Tool& tool, JudgeOptions& options) {
  add_command_option(
      tool, "compiler", options.compiler,
      "the compiler to test, as the course's grader takes it (default: each of our passes)");
  add_command_option(tool, "oracle", options.oracle,
                     "compare with this compiler, not our interpreter");
  add_command_option(tool, "cc", options.cc, "the C compiler (default: $CC, or cc)");
  add_command_option(tool, "cxx", options.cxx,
                     "the C++ compiler, for CUDA (default: $CXX, or c++)");
  tool.option("timeout", "SECONDS", options.seconds,
              "stop a command after this long (default: 10)");
  const auto skip = [&](const std::string& list) {
    for (const absl::string_view name : absl::StrSplit(list, ',')) {
      if (name != "cc" && pass_named(std::string(name)) == nullptr) {
        throw UsageError("--skip takes " + pass_choices() + "|cc, not '" + list + "'");
      }
      options.route.skipped.emplace(name);
    }
  };
  tool.option("skip", "STAGES", skip, "leave out these of our passes, or cc to build no C or CUDA");
  tool.option("target", target_choices(), options.route.target, "the target for our passes");
  tool.flag("threads", options.route.threads, "let our tiler add thread loops");
  tool.flag("fast-math", options.route.fast_math,
            "give our passes --fast-math, and let f32 results differ by 0.001");
}

// Call it once the options are parsed. An oracle alone is compared with our mlc.sh.
inline void finish_judge_options(const Tool& tool, JudgeOptions& options) {
  if (options.seconds <= 0) throw UsageError("--timeout must be more than 0");
  const bool is_ours = options.compiler.empty() && options.oracle.empty();
  for (const char* name : {"skip", "target", "threads", "fast-math"}) {
    if (is_ours || !tool.given(name)) continue;
    throw UsageError(std::string("--") + name +
                     " is for our passes: put a compiler's flags in CMD");
  }
  if (!is_ours && options.compiler.empty()) {
    const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
    options.compiler = shell_word((self.parent_path() / "mlc.sh").string()) + dialect_flags(tool);
  }
  catch_interrupts();
}

}  // namespace uir::cli
