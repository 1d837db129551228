#include "dev/grade/excerpts.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "ir/op.h"
#include "lang/text/diagnostic.h"
#include "lang/text/words.h"

namespace uir {
namespace {

constexpr size_t kBytesAtEachEnd = 2000;
constexpr size_t kLongestGist = 80;

bool is_word_char(char c) {
  return is_name_char(c) || std::string_view("%/.+-").find(c) != std::string_view::npos;
}

bool is_op(std::string_view word) {
  return std::ranges::any_of(all_ops(), [&](const OpInfo& op) { return op.spelling == word; });
}

bool names_a_statement(std::string_view word, std::string_view test) {
  const std::string name = "%" + std::string(word);
  for (size_t at = test.find(name); at != std::string_view::npos; at = test.find(name, at + 1)) {
    const size_t end = at + name.size();
    if (end == test.size() || !is_name_char(test[end])) return true;
  }
  return false;
}

// Without its %, a name counts only in quotes: `%a` must not hide the English word.
bool varies(std::string_view word, bool is_quoted, std::string_view test) {
  const bool has_digit = word.find_first_of("0123456789") != std::string_view::npos;
  if (is_op(word) || parse_dtype(word)) return false;
  if (has_digit || word.find_first_of("%/") != std::string_view::npos) return true;
  return is_quoted && names_a_statement(word, test);
}

std::string_view line_to_quote(std::string_view text, std::string_view label) {
  if (const size_t at = text.find(label); !label.empty() && at != std::string_view::npos) {
    text.remove_prefix(at + label.size());
    return text.substr(0, text.find_first_of("\r\n"));
  }
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

// The line of `file` at a place such as "kernel.c:3:14: ...".
std::string line_at(const std::string& place, std::string_view file, const std::string& code) {
  const std::vector<std::string> parts = absl::StrSplit(place, ':');
  const std::vector<std::string> lines = absl::StrSplit(code, '\n');
  size_t number = 0;
  if (parts.size() < 2 || parts[0] != file || !absl::SimpleAtoi(parts[1], &number)) return "";
  if (number == 0 || number > lines.size()) return "";
  return "  " + std::string(absl::StripAsciiWhitespace(lines[number - 1]));
}

}  // namespace

std::string shortened(const std::string& text) {
  if (text.size() <= 2 * kBytesAtEachEnd) return text;
  return text.substr(0, kBytesAtEachEnd) + "\n...\n" + text.substr(text.size() - kBytesAtEachEnd);
}

std::string quoted_lines(const std::string& text) {
  const std::vector<std::string> lines = absl::StrSplit(shortened(text), '\n', absl::SkipEmpty());
  std::string quoted;
  for (const std::string& line : lines) quoted += "\n  " + printable(line, SIZE_MAX);
  return quoted;
}

std::string sanitizer_report(const std::string& errors, std::string_view file,
                             const std::string& code) {
  const std::vector<std::string> lines = absl::StrSplit(errors, '\n');
  for (const std::string& line : lines) {
    if (line.find(": runtime error: ") != std::string::npos)
      return line + "\n" + line_at(line, file, code);
  }
  return "this C compiler cannot say where: try GCC";
}

std::string gist_of(std::string_view errors, std::string_view test, std::string_view label) {
  std::string gist;
  std::string_view rest = line_to_quote(errors, label);
  while (!rest.empty() && gist.size() <= kLongestGist) {
    const size_t length = std::ranges::find_if_not(rest, is_word_char) - rest.begin();
    const std::string_view word = rest.substr(0, std::max<size_t>(length, 1));
    const bool is_quoted =
        gist.ends_with('\'') || gist.ends_with('"') || gist.ends_with('`') || gist.ends_with("‘");
    gist += varies(word, is_quoted, test) ? "_" : word;
    rest.remove_prefix(word.size());
  }
  if (gist.starts_with("_:")) gist.erase(0, gist.find_first_not_of("_: "));  // its place
  return printable(gist, kLongestGist);
}

}  // namespace uir
