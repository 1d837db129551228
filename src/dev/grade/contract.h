// What the course's grader asks of a compiler's `run`, `simplify`, `render` and `render-cuda`.
#pragma once

#include <string>
#include <string_view>

#include "dev/grade/judge.h"

namespace uir {

// Starts the reason for a skip, when the oracle gave no verdict.
constexpr std::string_view kOracleFault = "the oracle ";

// Throws a Finding unless options.compiler passes.
void check_contract(const Input& test, const JudgeOptions& options);

// What options.oracle makes of a test, as `# expect:` spells it: pass, assert_fail or invalid.
// Throws a Finding if it gives no answer.
std::string expectation_of_oracle(const Input& test, TestKind kind, const JudgeOptions& options);

}  // namespace uir
