#include "lang/text/directives.h"

#include <cstdint>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

namespace uir {

std::string opening_comment(std::string_view text) {
  size_t end = 0;
  while (text.substr(end).starts_with('#')) {
    end = text.find('\n', end);
    if (end++ == std::string_view::npos) return std::string(text) + "\n";
  }
  return std::string(text.substr(0, end));
}

std::vector<std::string> directives_of(std::string_view text) {
  std::vector<std::string> lines = absl::StrSplit(opening_comment(text), '\n', absl::SkipEmpty());
  for (std::string& line : lines) absl::StripAsciiWhitespace(&line.erase(0, 1));
  return lines;
}

std::optional<size_t> number_after(std::string_view label, std::string_view text) {
  std::optional<size_t> last;
  for (const std::string& line : directives_of(text)) {
    int64_t number = 0;
    if (!line.starts_with(label) || !absl::SimpleAtoi(line.substr(label.size()), &number)) continue;
    if (number >= 0) last = number;
  }
  return last;
}

}  // namespace uir
