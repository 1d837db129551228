#include "dev/draft/test_kind.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "dev/draft/draft.h"

namespace uir {
namespace {

void read_number(absl::string_view line, absl::string_view label, std::optional<size_t>& into) {
  size_t number = 0;
  if (absl::ConsumePrefix(&line, label) && absl::SimpleAtoi(line, &number)) into = number;
}

}  // namespace

std::string_view spelling(TestKind kind) {
  switch (kind) {
    case TestKind::Run: return "run";
    case TestKind::Simplify: return "simplify";
    default: return "render";
  }
}

std::optional<TestKind> parse_test_kind(std::string_view word) {
  for (const TestKind kind : kTestKinds) {
    if (word == spelling(kind)) return kind;
  }
  return std::nullopt;
}

Directives read_directives(std::string_view text) {
  Directives directives;
  const std::string opening = opening_comment(text);
  for (absl::string_view line : absl::StrSplit(opening, '\n', absl::SkipEmpty())) {
    line = absl::StripAsciiWhitespace(line.substr(1));
    if (absl::StartsWith(line, "expect:")) directives.kind = TestKind::Run;
    if (absl::StartsWith(line, "simplify:")) directives.kind = TestKind::Simplify;
    if (line == "render") directives.kind = TestKind::Render;
    read_number(line, "simplify: max_ops=", directives.max_ops);
    read_number(line, "max_bytes:", directives.max_bytes);
  }
  return directives;
}

}  // namespace uir
