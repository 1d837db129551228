// A C expression, which knows where it needs parentheses, and the types that it can have.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ir/scalar.h"

namespace uir::emit {

// Operators looser than a sum are one level, and always get parentheses inside each other. That is
// easier to read, and compilers warn otherwise.
enum class Binding : uint8_t { Loose, Sum, Product, Prefix, Primary };

struct Expr {
  std::string text;
  Binding binding = Binding::Primary;
  bool is_vector = false;
  std::string negates;  // of `-x`, the text of x

  // The text, in parentheses if it binds less tightly than `needed`.
  std::string as(Binding needed) const { return binding >= needed ? text : "(" + text + ")"; }
};

// An infinity or a NaN is a macro of <math.h>.
Expr literal(Scalar value);
Expr integer(int64_t value);
Expr infix(const Expr& left, std::string_view symbol, const Expr& right);
Expr prefix(std::string_view symbol, const Expr& operand);
Expr negation(const Expr& operand);
Expr cast(std::string_view type, const Expr& operand);
Expr subscript(const Expr& array, const Expr& index);
std::string list_of(std::span<const Expr> items);  // with commas
Expr call(std::string_view function, std::span<const Expr> arguments);

struct CType {
  std::string_view scalar;
  std::string_view lane;
  std::string_view helper_suffix;  // for vector helpers that come in a version for each lane type
  bool is_mask = false;            // its lanes are -1 or 0, as comparisons give them
};
CType c_type(DType dtype);
// f32x8, i32x8.
std::string vector_type(DType dtype, int64_t lanes);

}  // namespace uir::emit
