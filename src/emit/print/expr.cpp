#include "emit/print/expr.h"

#include <cmath>

#include <fmt/core.h>

#include "lang/text/print.h"

namespace uir::emit {
namespace {

Binding binding_of(std::string_view symbol) {
  if (symbol == "+" || symbol == "-") return Binding::Sum;
  return symbol == "*" || symbol == "/" || symbol == "%" ? Binding::Product : Binding::Loose;
}

Expr real(float x) {
  if (std::isnan(x)) return {"NAN"};
  if (std::signbit(x)) return negation(real(-x));
  if (std::isinf(x)) return {"INFINITY"};
  // C rounds a literal once, straight to float, so the shortest text that reads back is exact.
  return {to_text(Scalar::of(x)) + "f"};
}

}  // namespace

Expr literal(Scalar value) {
  switch (value.dtype) {
    case DType::F32: return real(value.as_f32());
    case DType::I8:
    case DType::I32: return integer(value.as_i32());
    case DType::Bool:
    case DType::Void: break;
  }
  return {to_text(value)};
}

Expr integer(int64_t value) {
  if (value == INT32_MIN) return {"INT32_MIN"};
  return value < 0 ? negation(integer(-value)) : Expr{std::to_string(value)};
}

Expr prefix(std::string_view symbol, const Expr& operand) {
  return {std::string(symbol) + operand.as(Binding::Prefix), Binding::Prefix, operand.is_vector};
}

Expr negation(const Expr& operand) {
  const std::string magnitude =
      operand.as(operand.negates.empty() ? Binding::Prefix : Binding::Primary);
  return {"-" + magnitude, Binding::Prefix, operand.is_vector, magnitude};
}

Expr cast(std::string_view type, const Expr& operand) {
  return prefix(fmt::format("({})", type), operand);
}

Expr infix(const Expr& left, std::string_view symbol, const Expr& right) {
  // x + -y is x - y, to the bit.
  if (symbol == "+" && !right.negates.empty())
    return infix(left, "-", {right.negates, Binding::Prefix, right.is_vector});
  const Binding binding = binding_of(symbol);
  const Binding tighter = binding == Binding::Sum ? Binding::Product
                          : symbol == "<"         ? Binding::Sum
                                                  : Binding::Prefix;
  std::string text = left.as(binding == Binding::Loose ? tighter : binding);
  text.append(" ").append(symbol).append(" ").append(right.as(tighter));
  return {std::move(text), binding, left.is_vector || right.is_vector};
}

Expr subscript(const Expr& array, const Expr& index) {
  return {fmt::format("{}[{}]", array.as(Binding::Primary), index.text)};
}

std::string list_of(std::span<const Expr> items) {
  std::string list;
  for (const Expr& item : items) (list += list.empty() ? "" : ", ") += item.text;
  return list;
}

Expr call(std::string_view function, std::span<const Expr> arguments) {
  return {fmt::format("{}({})", function, list_of(arguments))};
}

CType c_type(DType dtype) {
  switch (dtype) {
    case DType::F32: return {"float", "f32", ""};
    case DType::I32: return {"int32_t", "i32", "_i32"};
    case DType::Bool: return {"bool", "i32", "_i32", /*is_mask=*/true};
    case DType::I8: return {"int8_t"};
    case DType::Void: break;
  }
  return {"void"};
}

std::string vector_type(DType dtype, int64_t lanes) {
  return fmt::format("{}x{}", c_type(dtype).lane, lanes);
}

}  // namespace uir::emit
