#include "lang/text/foreign_tokens.h"

#include <algorithm>
#include <array>

#include "lang/text/words.h"

namespace uir {
namespace {

constexpr auto kPairs = std::to_array<std::string_view>(
    {"**", "//", "/*", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});

size_t length_of_number(std::string_view rest) {
  size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool follows_e = rest[length - 1] == 'e' || rest[length - 1] == 'E';
    if (!is_name_char(c) && c != '.' && (!follows_e || (c != '-' && c != '+'))) break;
  }
  return length;
}

size_t length_of_token(std::string_view rest) {
  const char second = rest.size() > 1 ? rest[1] : ' ';
  if (is_digit(rest[0]) || (rest[0] == '.' && is_digit(second))) return length_of_number(rest);
  if (is_name_char(rest[0]) || (rest[0] == '%' && is_name_char(second))) {
    return std::find_if_not(rest.begin() + 1, rest.end(), is_name_char) - rest.begin();
  }
  return std::ranges::count(kPairs, rest.substr(0, 2)) > 0 ? 2 : 1;
}

}  // namespace

std::vector<ForeignToken> foreign_tokens(std::string_view line) {
  std::vector<ForeignToken> tokens;
  while (tokens.empty() || !tokens.back().text.empty()) {
    const size_t blanks = std::min(line.find_first_not_of(" \t\r"), line.size());
    line.remove_prefix(blanks);
    tokens.push_back({line.substr(0, line.empty() ? 0 : length_of_token(line)), blanks > 0});
    line.remove_prefix(tokens.back().text.size());
  }
  return tokens;
}

}  // namespace uir
