// Lines of C, each of which remembers the line of .uir that it came from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/scalar.h"

namespace uir::emit {

struct Line {
  std::string text;
  uint32_t source_line = 0;
};

class Code {
 public:
  // `text` may hold several lines.
  void add(std::string_view text, uint32_t source_line = 0);
  void add(Code code);
  void add_indented(Code code);
  // `head { body }`, on several lines.
  void add_block(std::string_view head, Code body, uint32_t source_line = 0);

  const std::vector<Line>& lines() const { return lines_; }
  std::string text() const;

 private:
  std::vector<Line> lines_;
};

std::string_view c_type(DType dtype);
std::string c_literal(Scalar value);
// A string literal that is also safe inside a comment of either kind.
std::string c_string(std::string_view text);
std::string comma_separated(const std::vector<std::string>& items);

}  // namespace uir::emit
