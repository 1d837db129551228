// The vocabulary that both dialects share: literals, ops and attribute keys.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/text/source.h"

namespace uir {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_name_char(char c) {
  return is_lower(c) || is_digit(c) || c == '_' || (c >= 'A' && c <= 'Z');
}
bool is_digits(std::string_view word);
std::string_view without_leading_zeros(std::string_view digits);

struct ParsedLiteral {
  enum class Status : uint8_t { Fine, NotALiteral, OutOfRange };

  Status status = Status::NotALiteral;
  Scalar value;
};
ParsedLiteral parse_literal(std::string_view word, Dialect dialect);
std::optional<DType> parse_dtype(std::string_view word);

// Of ops that share a spelling, the first in the table.
std::optional<Op> find_op(std::string_view word);
// Whether the header's dialect and week have that op.
bool has_op(const Header& header, Op op);

std::string_view spelling(Key key);
// The keys that an op takes, in canonical order.
std::span<const Key> keys_of(Op op, Dialect dialect);
// The key under which classic writes the list that 10-411 gives as the op's last operand.
Key list_key(Op op);

// Picks, of the words that it is offered, the one that `typed` is most likely a slip for.
class NearestWord {
 public:
  explicit NearestWord(std::string_view typed);

  void offer(std::string_view word);
  // Empty if none was close. Of equally close words, the first.
  std::string_view best() const { return best_; }

 private:
  std::string_view typed_;
  std::string_view best_;
  size_t too_far_;
  std::vector<size_t> distances_;
};

}  // namespace uir
