#include "emit/code.h"

#include <cmath>

#include <fmt/core.h>

#include "text/print.h"

namespace uir::emit {

void Code::add(std::string_view text, uint32_t source_line) {
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    lines_.push_back({std::string(text.substr(0, end)), source_line});
  }
}

void Code::add(Code code) {
  for (Line& line : code.lines_) lines_.push_back(std::move(line));
}

void Code::add_indented(Code code) {
  for (Line& line : code.lines_) line.text.insert(0, "  ");
  add(std::move(code));
}

void Code::add_block(std::string_view head, Code body, uint32_t source_line) {
  add(head.empty() ? "{" : fmt::format("{} {{", head), source_line);
  add_indented(std::move(body));
  add("}", source_line);
}

std::string Code::text() const {
  std::string all;
  for (const Line& line : lines_) (all += line.text) += '\n';
  return all;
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
