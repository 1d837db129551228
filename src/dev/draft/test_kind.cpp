#include "dev/draft/test_kind.h"

#include <memory>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "lang/text/directives.h"
#include "lang/text/parse.h"
#include "lang/text/words.h"

namespace uir {
namespace {

// What follows the colon, if it is a positive number.
std::optional<double> amount_in(const std::string& line) {
  double amount = 0;
  if (!absl::SimpleAtod(line.substr(line.find(':') + 1), &amount) || !(amount > 0))
    return std::nullopt;
  return amount;
}

// From "render check: slot S >= V".
std::optional<Directives::Threshold> threshold_in(const std::string& line) {
  const std::vector<std::string> words =
      absl::StrSplit(line, absl::ByAnyChar(" \t>="), absl::SkipEmpty());
  double least = 0;
  if (words.size() != 5 || !absl::SimpleAtod(words[4], &least)) return std::nullopt;
  return Directives::Threshold{std::string(without_leading_zeros(words[3])), least};
}

std::string text_after(std::string_view label, const std::string& line) {
  return std::string(absl::StripAsciiWhitespace(line.substr(label.size())));
}

}  // namespace

std::string_view spelling(TestKind kind) {
  switch (kind) {
    case TestKind::Run: return "run";
    case TestKind::Simplify: return "simplify";
    case TestKind::RenderCuda: return "render-cuda";
    case TestKind::Render: break;
  }
  return "render";
}

std::optional<TestKind> parse_test_kind(std::string_view word) {
  for (const TestKind kind : kTestKinds) {
    if (word == spelling(kind)) return kind;
  }
  return std::nullopt;
}

Directives read_directives(std::string_view bytes) {
  const auto source = std::make_shared<Source>();
  try {
    decode(std::string(bytes), source);
  } catch (const InvalidProgram&) {
    // A test may be about bad text, and still says what it expects in the part that was read.
  }
  const std::string& text = source->text;
  Directives directives{.max_ops = number_after("simplify: max_ops=", text),
                        .max_bytes = max_bytes_of(text),
                        .max_copied = number_after("cuda copy:", text)};
  bool is_cuda = false;
  directives.lines = directives_of(text);
  for (const std::string& line : directives.lines) {
    if (line.starts_with("expect:")) directives.kind = TestKind::Run;
    if (line.starts_with("simplify:")) directives.kind = TestKind::Simplify;
    if (line == "render") directives.kind = TestKind::Render;
    is_cuda |= line == "cuda" || line.starts_with("cuda speed:");
    directives.demands_refusal |= line == "cuda: invalid";
    if (line.starts_with("speed:") || line.starts_with("cuda speed:"))
      directives.speed = amount_in(line);
    if (line.starts_with("render check:")) directives.threshold = threshold_in(line);
    if (line.starts_with("time:")) directives.seconds = amount_in(line).value_or(kUsualSeconds);
    if (line.starts_with(kRuleLabel)) directives.rule = text_after(kRuleLabel, line);
    if (line.starts_with(kMistakeLabel)) directives.mistake = text_after(kMistakeLabel, line);
  }
  if (directives.speed || directives.threshold) directives.kind = TestKind::Render;
  if (is_cuda || directives.max_copied || directives.demands_refusal)
    directives.kind = TestKind::RenderCuda;
  return directives;
}

std::string_view expectation_for(const Verdict& verdict) {
  switch (verdict.kind) {
    case Verdict::Kind::Holds: return "pass";
    case Verdict::Kind::Fails: return "assert_fail";
    case Verdict::Kind::Error: break;
  }
  return "invalid";
}

}  // namespace uir
