// Each check gets the reference's answer, from the oracle if there is one, and then holds the
// compiler to it. A test that the reference cannot answer is skipped.
#include "dev/grade/contract.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>

#include "dev/draft/cuda_test.h"
#include "dev/draft/op_limit.h"
#include "dev/equiv/compare.h"
#include "dev/grade/excerpts.h"
#include "dev/grade/guarded_kernel.h"
#include "dev/grade/rendered.h"
#include "dev/grade/rendered_cuda.h"
#include "dev/grade/speed.h"
#include "dev/grade/suspects.h"
#include "dev/grade/test_folder.h"
#include "driver/size_limit.h"
#include "ir/copy.h"
#include "lang/check/test_file.h"
#include "lang/text/parse.h"

namespace uir {
namespace {

constexpr size_t kTrialsForSimplify = 600;
constexpr std::string_view kPass = "pass";
constexpr std::string_view kAssertFail = "assert_fail";
constexpr std::string_view kInvalid = "invalid";

// One of the three words above or a 10-411 outcome, or else how the command went wrong.
struct Answer {
  std::string verdict;
  std::string failed_asserts;
  std::string reason;
  std::string gist;  // of a refusal or a crash, or the link to the rule that the test breaks

  bool has_verdict() const { return verdict.find(' ') == std::string::npos; }
  bool is_refusal() const { return verdict == kInvalid || verdict == "REJECTED"; }
};

Answer answer_of(const Ended& ended) {
  std::vector<std::string> failed;
  bool says_invalid = false;
  for (absl::string_view line : absl::StrSplit(ended.errors, '\n')) {
    says_invalid = says_invalid || absl::StartsWith(line, "invalid:");
    if (absl::ConsumePrefix(&line, "assert failed: ")) {
      failed.emplace_back(absl::StripTrailingAsciiWhitespace(line));
    }
  }
  Answer answer{ended.describe(), absl::StrJoin(failed, " and "), shortened(ended.errors)};
  if (ended.exited(0)) answer.verdict = kPass;
  if (ended.exited(1))
    answer.verdict = failed.empty() ? "exited 1 with no `assert failed:` line" : kAssertFail;
  if (ended.exited(2))
    answer.verdict = says_invalid ? kInvalid : "exited 2 with no `invalid:` line";
  return answer;
}

Answer outcome_of(const Ended& ended, const std::string& path) {
  Answer answer{ended.exited(0) ? "printed no outcome" : ended.describe(), "",
                shortened(ended.output + ended.errors)};
  for (const char* outcome : {"MATCH", "MISMATCH", "REJECTED", "OVERBUDGET"}) {
    if (ended.exited(0) && ended.output == fmt::format("{} {}\n", outcome, path)) {
      answer = {outcome, "", shortened(ended.errors)};
    }
  }
  return answer;
}

Answer refusal_of(const InvalidProgram& error, std::string_view verdict) {
  return {std::string(verdict), "", format_diagnostics(*error.source, error.errors, {.at_most = 1}),
          rule_link(error.errors.front().rule)};
}

std::string what_it_did(const Answer& answer) {
  return answer.gist.empty() ? answer.verdict : answer.verdict + ": " + answer.gist;
}

class Grader {
 public:
  Grader(const Input& test, JudgeOptions options)
      : test_(test),
        options_(std::move(options)),
        directives_(read_directives(test.bytes)),
        folder_(test) {
    options_.seconds *= directives_.seconds / kUsualSeconds;
    try {
      program_ = read_program(test);
      header_ = program_->header;
    } catch (const InvalidProgram& error) {
      refusal_ = refusal_of(error, kInvalid);
      header_ = error.source->header;
    }
    if (refusal_.gist == rule_link(rule::kLimits))
      skip("it is past one of our limits, which is no rule of the language");
    if (absl::StrContains(refusal_.reason, "--fetch")) {
      skip("its data has not been downloaded: `mlc.sh check --fetch` does that");
    }
  }

  std::string test_path() const { return folder_.test_path(); }

  void check_all() {
    for (const TestKind kind : kTestKinds) {
      if (!is_test_of(kind)) continue;
      if (kind == TestKind::Run) check_run();
      if (kind == TestKind::Simplify) check_simplify();
      if (kind == TestKind::Render) check_render();
      if (kind == TestKind::RenderCuda) check_render_cuda();
    }
  }

  Answer ask_oracle(TestKind kind, std::string* output = nullptr) const {
    Answer answer = ask(options_.oracle, kind, output);
    if (!answer.has_verdict()) skip(std::string(kOracleFault) + what_it_did(answer));
    return answer;
  }

 private:
  bool has_outcomes() const { return header_.dialect != Dialect::Classic; }
  bool has_oracle() const { return !options_.oracle.empty(); }

  // A file that does not say is a test of all that it has.
  bool is_test_of(TestKind kind) const {
    if (const auto stated = options_.kind ? options_.kind : directives_.kind) return kind == stated;
    if (kind == TestKind::RenderCuda) return false;
    const bool has_out = program_ && program_->out != kNoNode;
    const bool has_kernel = program_ && !program_->buffers.empty();
    if (kind == TestKind::Simplify) return has_out && !has_kernel && program_->asserts.empty();
    if (kind == TestKind::Render)
      return has_kernel && (!has_outcomes() || program_->asserts.empty());
    return !(has_out || has_kernel) || !program_->asserts.empty();
  }

  Ended call(const std::string& command, std::string_view subcommand,
             const std::string& path) const {
    const std::string line = fmt::format("{} {} \"$1\"", command, subcommand);
    Ended ended = run_command({"sh", "-c", line, "sh", path}, {.seconds = options_.seconds});
    require_started(command, ended);
    return ended;
  }

  Answer ask(const std::string& command, TestKind kind, std::string* output = nullptr) const {
    const std::string path = folder_.test_path();
    const bool wants_outcome = kind == TestKind::Run && has_outcomes();
    Ended ended = call(command, wants_outcome ? "" : spelling(kind), path);
    Answer answer = wants_outcome ? outcome_of(ended, path) : answer_of(ended);
    if (answer.is_refusal() || (!answer.has_verdict() && !ended.was_stopped()))
      answer.gist = gist_of(ended.errors, test_.bytes, answer.is_refusal() ? "invalid: " : "");
    if (output != nullptr) *output = std::move(ended.output);
    return answer;
  }

  Answer validity() const { return program_ ? Answer{std::string(kPass)} : refusal_; }

  Answer interpret() const {
    if (!program_) return validity();
    const Verdict verdict = Interpreter(*program_).check_asserts({.max_steps = options_.max_steps});
    if (verdict.holds()) return {std::string(kPass)};
    if (verdict.kind == Verdict::Kind::Error)
      return {std::string(kInvalid), "", verdict.explanation, rule_link(rule::kRuntimeErrors)};
    return {std::string(kAssertFail), "%" + verdict.name, verdict.explanation};
  }

  Answer interpret_outcome() const {
    try {
      read_test_file(test_);
    } catch (const OverBudget& error) {
      return refusal_of(error, "OVERBUDGET");
    } catch (const InvalidProgram& error) {
      return refusal_of(error, "REJECTED");
    }
    const Answer answer = interpret();
    return {answer.verdict == kPass ? "MATCH" : "MISMATCH", "", answer.reason};
  }

  // Returns what the compiler printed.
  std::string expect(TestKind kind, const Answer& expected) const {
    std::string output;
    const Answer found = ask(options_.compiler, kind, &output);
    const auto side = [](std::string_view who, const Answer& answer) {
      const std::string reason(absl::StripTrailingAsciiWhitespace(answer.reason));
      if (reason.empty()) return std::string();
      return fmt::format("{} says:\n  {}\n", who,
                         absl::StrJoin(absl::StrSplit(reason, '\n'), "\n  "));
    };
    const std::string reasons = side("the reference", expected) + side("the compiler", found);
    if (found.verdict != expected.verdict) {
      const bool names_rule = found.gist.empty() && !expected.gist.empty();
      fail(fmt::format("{}: expected {}, {} {}{}", spelling(kind), expected.verdict,
                       found.has_verdict() ? "got" : "but it", what_it_did(found),
                       names_rule ? " (" + expected.gist + ")" : ""),
           reasons);
    }
    if (expected.verdict == kAssertFail && found.failed_asserts != expected.failed_asserts) {
      fail("run: the wrong assert fails",
           fmt::format("expected {}, got {}\n{}", expected.failed_asserts, found.failed_asserts,
                       reasons));
    }
    return output;
  }

  void check_run() const {
    if (has_oracle()) {
      expect(TestKind::Run, ask_oracle(TestKind::Run));
    } else {
      expect(TestKind::Run, has_outcomes() ? interpret_outcome() : interpret());
    }
    if (has_outcomes() && header_.has_loops() && !program_) check_render();
  }

  Program read_simplified(const std::string& text) const {
    try {
      Program simplified = read_program(text, header_);
      if (simplified.out == kNoNode) fail("simplify: the output has no %out", shortened(text));
      return simplified;
    } catch (const InvalidProgram& error) {
      fail("simplify: the output is not valid: " + gist_of(error.what(), text),
           format_diagnostics(*error.source, error.errors));
    }
  }

  // An oracle has no command that evaluates %out. It decides validity, and the limit on ops.
  void check_simplify() const {
    std::string of_oracle;
    Answer expected = has_oracle() ? ask_oracle(TestKind::Simplify, &of_oracle) : validity();
    if (!has_oracle() && program_ && program_->source->find("out") == kNoStatement) {
      expected = {std::string(kInvalid), "", "there is no %out"};
    }
    const std::string text = expect(TestKind::Simplify, expected);
    if (expected.verdict != kPass || !program_) return;

    const Program simplified = read_simplified(text);
    const CompareOptions trials{.buffers = false,
                                .trials = kTrialsForSimplify,
                                .first_name = "the test",
                                .second_name = "the output"};
    if (const auto difference = Comparer(*program_, simplified, trials).compare().difference) {
      fail("simplify: the output means something else",
           fmt::format("{}the output:\n{}", difference->text, shortened(text)));
    }
    size_t limit = directives_.max_ops.value_or(SIZE_MAX);
    if (has_oracle()) {
      Diagnostics errors;
      const auto source = parse({.bytes = of_oracle}, errors, header_);
      if (errors.empty() && source->find("out") != kNoStatement) limit = count_written_ops(*source);
    }
    if (const size_t ops = count_written_ops(*simplified.source); ops > limit) {
      const MissedRewrites missed = missed_in(copy_of(simplified));
      fail("simplify: too many ops are left" + missed.as_cause,
           fmt::format("{} op{}, and the limit is {}\nthe output:\n{}{}", ops, ops == 1 ? "" : "s",
                       limit, shortened(text), missed.lines));
    }
  }

  std::vector<Tensor> buffers_of_oracle(const std::string& code) const {
    try {
      return GuardedKernel(code, *program_, {"-O2"}, options_).run(options_.seconds);
    } catch (const Finding& finding) {
      skip("with the oracle's C, " + finding.summary);
    }
  }

  void check_render() const {
    std::string of_oracle;
    const Answer expected = has_oracle() ? ask_oracle(TestKind::Render, &of_oracle) : validity();
    // The course's oracle cannot render some valid programs, such as a swap of two vectors.
    if (program_ && expected.verdict != kPass &&
        ask(options_.compiler, TestKind::Render).verdict == kPass)
      skip("it is valid, but the oracle does not render it");
    std::vector<Tensor> buffers;
    if (expected.verdict == kPass && program_ && !directives_.speed && !directives_.threshold) {
      buffers =
          has_oracle() ? buffers_of_oracle(of_oracle) : interpreted_buffers(*program_, options_);
    }
    const std::string code = expect(TestKind::Render, expected);
    if (expected.verdict != kPass || !program_) return;
    if (directives_.speed)
      return check_speed(code, of_oracle, *program_, *directives_.speed, options_);

    if (const size_t limit = directives_.max_bytes.value_or(kGraderMaxBytes); code.size() > limit) {
      fail("the C is too long", fmt::format("{} bytes, and the limit is {}", code.size(), limit));
    }
    check_words(code, *program_);
    if (directives_.threshold) {
      const GuardedKernel kernel(code, *program_, {"-O2"}, options_);
      return check_threshold(*program_, *directives_.threshold, kernel.run(2 * options_.seconds));
    }
    for (const char* level : kOptimizationLevels) {
      const GuardedKernel kernel(code, *program_, {level}, options_);
      compare_buffers(*program_, buffers, kernel.run(options_.seconds));
    }
  }

  Answer kernel_form() const {
    if (!program_) return validity();
    const std::string why_not = why_not_kernel_form(*program_);
    return {std::string(why_not.empty() ? kPass : kInvalid), "", why_not};
  }

  // The buffers are the interpreter's even with an oracle, as in the course.
  void check_render_cuda() const {
    constexpr TestKind kKind = TestKind::RenderCuda;
    Answer expected = has_oracle() ? ask_oracle(kKind) : kernel_form();
    // Unless the test demands a refusal, a compiler may take more programs than the reference.
    if (program_ && expected.verdict == kInvalid && !directives_.demands_refusal &&
        ask(options_.compiler, kKind).verdict == kPass) {
      expected = validity();
    }
    const std::string code = expect(kKind, expected);
    if (expected.verdict == kPass && program_)
      check_cuda_test(code, *program_, directives_, options_);
  }

  const Input& test_;
  JudgeOptions options_;
  Directives directives_;
  TestFolder folder_;
  Header header_;
  std::optional<Program> program_;
  Answer refusal_;
};

}  // namespace

void check_contract(const Input& test, const JudgeOptions& options) {
  Grader grader(test, options);
  try {
    grader.check_all();
  } catch (Finding& finding) {
    // The copy will be gone by the time that anyone reads this.
    absl::StrReplaceAll({{grader.test_path(), "case.uir"}}, &finding.details);
    if (finding.failed()) finding.details += suspects_for(test, finding);
    throw;
  } catch (const OutOfSteps&) {
    skip("it runs too long for the interpreter");
  }
}

std::string expectation_of_oracle(const Input& test, TestKind kind, const JudgeOptions& options) {
  std::string verdict = Grader(test, options).ask_oracle(kind).verdict;
  if (verdict == "MATCH") return std::string(kPass);
  if (verdict == "MISMATCH") return std::string(kAssertFail);
  return verdict == kPass || verdict == kAssertFail ? verdict : std::string(kInvalid);
}

}  // namespace uir
