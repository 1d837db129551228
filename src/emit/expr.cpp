#include "emit/expr.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/code.h"

namespace uir::emit {
namespace {

Binding binding_of(std::string_view symbol) {
  if (symbol == "+" || symbol == "-") return Binding::Sum;
  return symbol == "*" || symbol == "/" || symbol == "%" ? Binding::Product : Binding::Loose;
}

Expr choice(const Expr& condition, const Expr& yes, const Expr& no) {
  return {fmt::format("{} ? {} : {}", condition.as(Binding::Prefix), yes.as(Binding::Sum),
                      no.as(Binding::Sum)),
          Binding::Loose};
}

Expr on_bools(Op op, const Expr& a, const Expr& b) {
  switch (op) {
    case Op::Mul: return infix(a, "&&", b);
    case Op::Xor: return infix(a, a.text == b.text ? "^" : "!=", b);
    case Op::CmpLt: return infix(prefix("!", a), "&&", b);
    default: return infix(a, "||", b);
  }
}

// C compilers warn about a comparison whose answer they can see, unless it is inside a helper.
Expr integer_less(const Expr& a, const Expr& b, bool is_decided) {
  if (a.text == b.text) return call(a.is_vector ? "uir_vless" : "uir_less", {a, b});
  return is_decided && !a.is_vector && !b.is_vector ? call("uir_less", {a, b}) : infix(a, "<", b);
}

// They also take `2 ^ 8` and `10 ^ 3` for attempts at a power.
Expr integer_xor(const Expr& a, const Expr& b) {
  const bool looks_like_power = (a.text == "2" || a.text == "10") && !b.is_vector;
  return looks_like_power ? call("uir_xor", {a, b}) : infix(a, "^", b);
}

Expr converted(DType from, DType to, const Expr& value) {
  if (from == to) return value;
  if (to == DType::Bool) return infix(value, "!=", literal({from, 0}));
  // Out of range is a runtime error in classic, so clamping is as good as anything.
  if (from == DType::F32) return call("uir_truncate", {value});
  return prefix(fmt::format("({})", c_type(to)), value);
}

Expr reinterpreted(DType from, DType to, const Expr& value) {
  if (from == to) return value;
  return to == DType::I32 ? call("uir_bitcast", {value})
                          : call("uir_from_bits", {prefix("(uint32_t)", value)});
}

// The operator, and the helper for operands that the operator would get wrong.
std::pair<std::string_view, std::string_view> arithmetic(Op op) {
  switch (op) {
    case Op::Add: return {"+", "uir_add"};
    case Op::Mul: return {"*", "uir_mul"};
    case Op::Div: return {"/", "uir_div"};
    case Op::Mod: return {"%", "uir_mod"};
    case Op::FloorDiv: return {"/", "uir_floor_div"};
    case Op::FloorMod: return {"%", "uir_floor_mod"};
    default: return {"<<", "uir_shl"};
  }
}

}  // namespace

Expr literal(Scalar value) {
  const std::string text = c_literal(value);
  return {text, text[0] == '-' ? Binding::Prefix : Binding::Primary};
}

Expr prefix(std::string_view symbol, const Expr& operand) {
  const bool doubles = symbol == "-" && operand.text[0] == '-';
  return {fmt::format("{}{}", symbol, operand.as(doubles ? Binding::Primary : Binding::Prefix)),
          Binding::Prefix, operand.is_vector};
}

Expr infix(const Expr& left, std::string_view symbol, const Expr& right) {
  // x * -1 is -x, and x + -y is x - y, to the bit.
  const bool is_minus_one = right.text == "-1" || right.text == "-1.0f";
  if (symbol == "*" && is_minus_one) return prefix("-", left);
  if (symbol == "+" && right.binding == Binding::Prefix && right.text[0] == '-') {
    return infix(left, "-", {right.text.substr(1), Binding::Prefix, right.is_vector});
  }
  const Binding binding = binding_of(symbol);
  const Binding tighter = binding == Binding::Sum ? Binding::Product : Binding::Prefix;
  const bool compares = symbol == "<" || symbol == "<=";
  std::string text = left.as(compares                    ? Binding::Sum
                             : binding == Binding::Loose ? tighter
                                                         : binding);
  text.append(" ").append(symbol).append(" ").append(right.as(compares ? Binding::Sum : tighter));
  return {std::move(text), binding, left.is_vector || right.is_vector};
}

Expr call(std::string_view function, std::initializer_list<Expr> arguments) {
  std::vector<std::string> texts;
  for (const Expr& argument : arguments) texts.push_back(argument.text);
  return {fmt::format("{}({})", function, comma_separated(texts)), Binding::Primary,
          function.starts_with("uir_v")};
}

bool is_plain_arithmetic(const Graph& graph, Bounds& bounds, NodeId id) {
  const Node& node = graph[id];
  if (node.dtype == DType::F32) return true;
  const Interval a = bounds.of(node.operands[0]);
  const Interval b = bounds.of(node.operands[1]);
  switch (node.op) {
    case Op::Add: return (a + b).fits_i32();
    case Op::Mul: return (a * b).fits_i32();
    case Op::Div:
    case Op::Mod: return b != Interval::of(0) && !(a.contains(INT32_MIN) && b.contains(-1));
    case Op::FloorDiv:
    case Op::FloorMod: return a.lo >= 0 && b.lo > 0;
    default: return a.lo >= 0 && b.within({0, 31}) && (a.hi << b.hi) <= INT32_MAX;
  }
}

Expr spell_scalar(const Graph& graph, Bounds& bounds, NodeId id, std::span<const Expr> x) {
  const Node& node = graph[id];
  const DType from = graph[node.operands[0]].dtype;
  if (is_math(node.op)) return call(fmt::format("uir_{}", spelling(node.op)), {x[0]});
  if (x.size() == 2 && from == DType::Bool) return on_bools(node.op, x[0], x[1]);
  switch (node.op) {
    case Op::Where: return choice(x[0], x[1], x[2]);
    case Op::Detach: return x[0];
    case Op::Cast:
    case Op::ClampedCast: return converted(from, node.dtype, x[0]);
    case Op::Bitcast: return reinterpreted(from, node.dtype, x[0]);
    case Op::Recip: return infix(literal(Scalar::of(1.0F)), "/", x[0]);
    case Op::Max: return call(from == DType::F32 ? "uir_fmax" : "uir_max", {x[0], x[1]});
    case Op::CmpLt:
      return from == DType::F32 ? infix(x[0], "<", x[1])
                                : integer_less(x[0], x[1], bounds.of(id).is_fixed());
    case Op::Xor: return integer_xor(x[0], x[1]);
    default: break;
  }
  const auto [symbol, helper] = arithmetic(node.op);
  return is_plain_arithmetic(graph, bounds, id) ? infix(x[0], symbol, x[1])
                                                : call(helper, {x[0], x[1]});
}

}  // namespace uir::emit
