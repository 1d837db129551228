// Decides whether a compiler gets one test right.
//
// The compiler is any command with the grader's interface. Without one, it is this project's own
// passes, each of which is compared with the test. The reference is our interpreter, or an oracle.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "dev/draft/test_kind.h"
#include "lang/text/input.h"
#include "support/process.h"

namespace uir {

// A way through our own passes. The tiler always has --min-work=0.
struct Route {
  std::set<std::string> skipped;  // passes, or cc
  std::string target = "native";
  bool threads = false;
  bool fast_math = false;  // f32 results need only be close
};

struct JudgeOptions {
  std::string compiler;  // shell words, like `oracle`
  std::string oracle;
  Route route;
  std::optional<TestKind> kind;    // overrides the test's opening comment
  std::string cc;                  // empty for $CC
  std::string cxx;                 // for the CUDA emulator; empty for $CXX
  double seconds = kUsualSeconds;  // for each command
  uint64_t max_steps = 2'000'000'000;
};

struct Finding {
  enum class Result : uint8_t { Passed, Skipped, Failed };

  Result result = Result::Passed;
  // One line with nothing of this test in it, so that equal summaries suggest one bug.
  std::string summary;
  std::string details;

  bool failed() const { return result == Result::Failed; }
};

// Throws UsageError if the compiler, the oracle or the C compiler cannot be started.
Finding judge(const Input& test, const JudgeOptions& options);

// The parts of the judge throw a Finding, through these.
[[noreturn]] void fail(std::string summary, std::string details = "");
[[noreturn]] void skip(std::string why);
// A command that cannot start is a mistake in the set-up, and says nothing about the test.
void require_started(const std::string& command, const Ended& ended);

// A finding or a UsageError crosses from a child to its parent as text. A child that died gives a
// failure.
Work reporting(std::function<void()> checks);
Finding finding_of(const Ended& child);

}  // namespace uir
