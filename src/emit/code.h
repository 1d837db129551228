// Lines of C, each of which remembers the line of .uir that it came from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/scalar.h"

namespace uir::emit {

class Code {
 public:
  // `text` may hold several lines.
  void add(std::string_view text, uint32_t source_line = 0);
  void add(Code code);
  // `head { body }`, on several lines.
  void add_block(std::string_view head, const Code& body, uint32_t source_line = 0);

  bool empty() const { return text_.empty(); }
  // Every line ends with a newline.
  const std::string& text() const& { return text_; }
  std::string text() && { return std::move(text_); }
  // For each line, or 0.
  const std::vector<uint32_t>& source_lines() const { return source_lines_; }

  // Calls visit(line, its source line).
  template <typename Visit>
  void for_each_line(Visit visit) const {
    std::string_view rest = text_;
    for (const uint32_t source_line : source_lines_) {
      const size_t end = rest.find('\n');
      visit(rest.substr(0, end), source_line);
      rest.remove_prefix(end + 1);
    }
  }

 private:
  std::string text_;
  std::vector<uint32_t> source_lines_;
};

std::string_view c_type(DType dtype);
std::string c_literal(Scalar value);
// A string literal that is also safe inside a comment of either kind.
std::string c_string(std::string_view text);
std::string comma_separated(const std::vector<std::string>& items);

}  // namespace uir::emit
