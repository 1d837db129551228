#include "emit/code.h"

#include <cmath>

#include <fmt/core.h>

#include "lang/text/print.h"

namespace uir::emit {

void Code::add(std::string_view text, uint32_t source_line) {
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
  text_ += code.text_;
  source_lines_.insert(source_lines_.end(), code.source_lines_.begin(), code.source_lines_.end());
}

void Code::add_block(std::string_view head, const Code& body, uint32_t source_line) {
  text_ += head;
  add(head.empty() ? "{" : " {", source_line);
  body.for_each_line([&](std::string_view line, uint32_t its_source) {
    text_ += "  ";
    add(line, its_source);
  });
  add("}", source_line);
}

std::string_view c_type(DType dtype) {
  return dtype == DType::F32 ? "float" : dtype == DType::I32 ? "int32_t" : "bool";
}

std::string c_literal(Scalar value) {
  if (value == Scalar::of(INT32_MIN)) return "INT32_MIN";
  if (value.dtype != DType::F32) return to_text(value);
  const float x = value.as_f32();
  if (std::isnan(x)) return "NAN";
  if (std::isinf(x)) return x < 0 ? "-INFINITY" : "INFINITY";
  // C rounds a literal once, straight to float, so the shortest text that reads back is exact.
  const std::string digits = fmt::format("{}", x);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    // '?' could start a trigraph, and '*' could open or close a comment.
    const bool is_plain =
        c >= ' ' && c <= '~' && std::string_view("\"\\?*").find(c) == std::string_view::npos;
    literal +=
        is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string comma_separated(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) (list += list.empty() ? "" : ", ") += item;
  return list;
}

}  // namespace uir::emit
