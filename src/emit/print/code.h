// Lines of C, each of which remembers the line of .uir that it came from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace uir::emit {

class Code {
 public:
  // `text` may hold several lines.
  void add(std::string_view text, uint32_t source_line = 0);
  void add(Code code);
  // `head`, and the body indented below it.
  void add_under(std::string_view head, const Code& body, uint32_t source_line = 0);
  // The same with braces.
  void add_block(std::string_view head, const Code& body, uint32_t source_line = 0);

  // With a #line before each line that has a source.
  Code tied_to(std::string_view path) const;

  bool empty() const { return text_.empty(); }
  // Whether it was added in one piece, such as a statement or a whole loop.
  bool is_one_part() const { return parts_ == 1; }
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
  size_t parts_ = 0;
};

// A string literal in ASCII, which is also safe in a #line and after //.
std::string c_string(std::string_view text);

}  // namespace uir::emit
