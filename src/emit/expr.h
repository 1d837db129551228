// A C expression, which knows where it needs parentheses.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ir/graph.h"
#include "loops/nest/bounds.h"
#include "loops/nest/target.h"

namespace uir::emit {

// Operators looser than a sum are one level, and always get parentheses inside each other. That is
// easier to read, and compilers warn otherwise.
enum class Binding : uint8_t { Loose, Sum, Product, Prefix, Primary };

struct Expr {
  std::string text;
  Binding binding = Binding::Primary;
  bool is_vector = false;

  // The text, in parentheses if it binds less tightly than `needed`.
  std::string as(Binding needed) const { return binding >= needed ? text : "(" + text + ")"; }
};

Expr literal(Scalar value);
Expr infix(const Expr& left, std::string_view symbol, const Expr& right);
Expr prefix(std::string_view symbol, const Expr& operand);  // also for casts
Expr call(std::string_view function, std::initializer_list<Expr> arguments);

// An elementwise node on scalars. It has a guard only where the intervals show that it needs one.
Expr spell_scalar(const Graph& graph, Bounds& bounds, NodeId id, std::span<const Expr> operands);

// The same where some operand is a vector. Only for nodes that have a vector form.
bool has_vector_form(const Graph& graph, Bounds& bounds, NodeId id);
Expr spell_vector(const Graph& graph, Bounds& bounds, NodeId id, std::span<const Expr> operands,
                  const Target& target);
Expr as_vector(const Expr& value, DType dtype);

// Whether C's own operator gives an add, mul, div or mod its meaning for every possible operand.
bool is_plain_arithmetic(const Graph& graph, Bounds& bounds, NodeId id);

}  // namespace uir::emit
