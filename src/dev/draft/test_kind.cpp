#include "dev/draft/test_kind.h"

#include <memory>

#include "lang/text/directives.h"
#include "lang/text/parse.h"

namespace uir {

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
  for (const std::string& line : directives_of(text)) {
    if (line.starts_with("expect:")) directives.kind = TestKind::Run;
    if (line.starts_with("simplify:")) directives.kind = TestKind::Simplify;
    if (line == "render") directives.kind = TestKind::Render;
    is_cuda |= line == "cuda";
    directives.demands_refusal |= line == "cuda: invalid";
    directives.is_about_speed |= line.starts_with("cuda speed:");
  }
  if (is_cuda || directives.max_copied || directives.demands_refusal || directives.is_about_speed)
    directives.kind = TestKind::RenderCuda;
  return directives;
}

}  // namespace uir
