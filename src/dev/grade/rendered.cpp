#include "dev/grade/rendered.h"

#include <fmt/core.h>

#include "dev/equiv/compare.h"
#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {
namespace {

constexpr const char* kOnFor =
    "this program has no range, no op on tensors, no rank above 1 and no vector of more than 32\n"
    "elements, so its C must be straight-line: write each element out, and zero an alloc with = "
    "{0}";
constexpr const char* kOnOthers =
    "the only loop that is ever allowed is `for`, and nothing is allocated";

// The length of the comment, quoted text, word or other character that `code` starts with.
size_t token_length(std::string_view code) {
  if (code.starts_with("//")) return code.find('\n');
  if (code.starts_with("/*")) return std::min(code.find("*/", 2), code.size()) + 2;
  size_t length = 1;
  if (code[0] == '"' || code[0] == '\'') {
    while (length < code.size() && code[length] != code[0]) length += code[length] == '\\' ? 2 : 1;
    return length + 1;
  }
  while (is_name_char(code[0]) && length < code.size() && is_name_char(code[length])) ++length;
  return length;
}

std::string with_bits(Scalar value) {
  return fmt::format("{} (0x{:08x})", to_text(value), value.bits);
}

}  // namespace

void check_words(std::string_view code, const Program& program) {
  std::set<std::string_view> banned{"while",  "do",      "goto",   "malloc",
                                    "calloc", "realloc", "alloca", "aligned_alloc"};
  if (!may_use_loops(program.graph)) banned.insert("for");
  while (!code.empty()) {
    const std::string_view token = code.substr(0, token_length(code));
    if (banned.contains(token))
      fail(fmt::format("the C may not contain `{}`", token), token == "for" ? kOnFor : kOnOthers);
    code.remove_prefix(token.size());
  }
}

std::vector<Tensor> interpreted_buffers(const Program& program, const JudgeOptions& options) {
  try {
    return Interpreter(program).final_buffers({.max_steps = options.max_steps});
  } catch (const InvalidInput&) {
    skip("it has a runtime error, so its C may do anything");
  }
}

void compare_buffers(const Program& program, const std::vector<Tensor>& expected,
                     const std::vector<Tensor>& of_both_calls, double tolerance) {
  const size_t count = program.buffers.size();
  for (size_t i = 0; i < of_both_calls.size(); ++i) {
    const Tensor& wanted = expected[i % count];
    const Tensor& found = of_both_calls[i];
    size_t at = 0;
    while (at < wanted.bits.size() && agree(wanted[at], found[at], tolerance)) ++at;
    if (at == wanted.bits.size()) continue;
    const Origin buffer = program.graph[program.buffers[i % count]].origin;
    fail(i < count ? "the kernel leaves a wrong element"
                   : "the kernel is wrong on a second call: is its scratch zeroed each time?",
         fmt::format("%{}[{}]: expected {}, got {}", source_name(program, buffer), at,
                     with_bits(wanted[at]), with_bits(found[at])));
  }
}

void check_threshold(const Program& program, const Directives::Threshold& threshold,
                     const std::vector<Tensor>& buffers) {
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    const Node& buffer = program.graph[program.buffers[i]];
    if (program.graph.buffer(buffer).slot != threshold.slot) continue;
    const Tensor& found = buffers[i];
    // An f32 of 0.9 is below the double 0.9, and must still reach it.
    if (found.dtype == DType::F32 ? found.floats()[0] >= static_cast<float>(threshold.least)
                                  : found[0].as_i32() >= threshold.least) {
      return;
    }
    fail("the kernel's result is too low",
         fmt::format("%{}[0] is {}, and must be at least {}", source_name(program, buffer.origin),
                     to_text(found[0]), threshold.least));
  }
  skip("its `render check:` names a slot that no buffer has");
}

}  // namespace uir
