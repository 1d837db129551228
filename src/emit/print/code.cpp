#include "emit/print/code.h"

#include <fmt/core.h>
#include <utf8.h>

namespace uir::emit {

void Code::add(std::string_view text, uint32_t source_line) {
  ++parts_;
  (text_ += text) += '\n';
  for (size_t at = 0; at != std::string_view::npos; text.remove_prefix(at + 1)) {
    at = text.find('\n');
    source_lines_.push_back(source_line);
  }
}

void Code::add(Code code) {
  if (empty()) {
    *this = std::move(code);
    return;
  }
  parts_ += code.parts_;
  text_ += code.text_;
  source_lines_.insert(source_lines_.end(), code.source_lines_.begin(), code.source_lines_.end());
}

void Code::add_under(std::string_view head, const Code& body, uint32_t source_line) {
  add(head, source_line);
  body.for_each_line([&](std::string_view line, uint32_t its_source) {
    ((text_ += "  ") += line) += '\n';
    source_lines_.push_back(its_source);
  });
}

void Code::add_block(std::string_view head, const Code& body, uint32_t source_line) {
  add_under(fmt::format("{} {{", head), body, source_line);
  text_ += "}\n";
  source_lines_.push_back(source_line);
}

Code Code::tied_to(std::string_view path) const {
  const std::string quoted = c_string(path);
  Code tied;
  for_each_line([&](std::string_view line, uint32_t source_line) {
    if (source_line != 0) tied.add(fmt::format("#line {} {}", source_line, quoted));
    tied.add(line, source_line);
  });
  return tied;
}

// Clang allows no numeric escape in the string of a #line, so there is no way to write a control
// character, or a byte that is not UTF-8. Those become U+FFFD.
std::string c_string(std::string_view text) {
  constexpr char32_t kFirstAfterControls = 0xa0;
  constexpr char32_t kReplacement = 0xfffd;
  std::string literal = "\"";
  for (const char32_t c : utf8::utf8to32(utf8::replace_invalid(text))) {
    if (c < ' ' || c > '~') {
      const uint32_t code = c < kFirstAfterControls ? kReplacement : c;
      literal += code > 0xffff ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code);
      continue;
    }
    if (c == '"' || c == '\\' || c == '?') literal += '\\';  // '?' could start a trigraph
    literal += static_cast<char>(c);
  }
  return literal + '"';
}

}  // namespace uir::emit
