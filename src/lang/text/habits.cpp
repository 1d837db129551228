#include "lang/text/habits.h"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "lang/text/common_mistakes.h"
#include "lang/text/foreign_tokens.h"
#include "lang/text/respell.h"
#include "lang/text/words.h"

namespace uir {
namespace {

constexpr size_t kLongestLine = 200;

// The line of the error, without its comment, or "" if that is too long. In 10-411 a line that does
// not start with `%name =` is part of the statement before, so statements will not do.
std::string_view line_of(const Source& source, const Diagnostic& error) {
  const size_t at = error.span.begin;
  const size_t statement = source.statements[error.statement].span.begin;
  const size_t first = std::max(statement, at - std::min(at, kLongestLine));
  std::string_view text = std::string_view(source.text).substr(first, 2 * kLongestLine + 1);
  text.remove_prefix(text.substr(0, at - first).rfind('\n') + 1);
  text = text.substr(0, text.find_first_of("\n#"));
  return text.size() < kLongestLine ? text : "";
}

// The checker's errors are about what a line means, unless it finds a word where a list should be.
bool is_about_spelling(const Source& source, const Diagnostic& error) {
  if (error.statement == kNoStatement || !error.span.exists()) return false;
  return source.statements[error.statement].is_broken || error.rule == rule::kAttributes;
}

// That is a mistake of its own. But a name that starts a line, as in `%a += 1`, is no operand.
bool is_undefined_operand(const Source& source, const Diagnostic& error, std::string_view line) {
  const std::string_view word = source.at(error.span);
  const bool is_good_name = word.size() > 1 && std::ranges::all_of(word.substr(1), is_name_char);
  return error.rule == rule::kNames && is_good_name &&
         foreign_tokens(line)[0].text.data() != word.data();
}

std::string advice_on_line(std::string_view line) {
  const std::vector<ForeignToken> tokens = foreign_tokens(line);
  const auto closes = std::ranges::find(tokens, "]", &ForeignToken::text);
  if (closes != tokens.end() && tokens[1].text == "[" && closes[1].text == "=") {
    return "to write an element, `shrink` the memory to it, `store` into that, and add an `after`";
  }
  const bool is_definition = tokens.size() > 1 && tokens[1].text == "=";
  return is_definition ? "" : advice_on_keyword(tokens[0].text);
}

void reword(const Source& source, Respelling respelling, Diagnostic& error) {
  const auto begin = static_cast<uint32_t>(respelling.word.data() - source.text.data());
  error.span = {begin, begin + static_cast<uint32_t>(respelling.word.size())};
  error.rule = rule::kText;
  error.message = std::move(respelling.fault);
  error.help = respelling.caveat;
  if (respelling.statements.empty()) return;
  error.help = fmt::format("write `{}`{}{}", fmt::join(respelling.statements, "`, then `"),
                           error.help.empty() ? "" : "; ", error.help);
}

}  // namespace

void explain_habits(const Source& source, Diagnostics& errors) {
  absl::flat_hash_set<std::string_view> names;
  const auto is_name_taken = [&](std::string_view name) {
    const size_t count = names.empty() ? source.statements.size() : 0;
    for (StatementId id = 0; id < count; ++id) names.insert(source.name_of(id));
    return names.contains(name);
  };
  for (Diagnostic& error : errors) {
    if (!is_about_spelling(source, error)) continue;
    const std::string_view line = line_of(source, error);
    if (is_undefined_operand(source, error, line)) continue;
    if (std::string advice = advice_on_line(line); !advice.empty()) {
      error.help = std::move(advice);
    } else if (auto respelling = respell(line, source.header, is_name_taken)) {
      reword(source, std::move(*respelling), error);
    }
  }
}

}  // namespace uir
