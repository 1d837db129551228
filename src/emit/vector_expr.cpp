// Elementwise ops on GNU C vectors. A comparison gives lanes of -1 or 0, and that is a vector bool.
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "emit/expr.h"
#include "emit/prelude.h"

namespace uir::emit {
namespace {

Expr retyped(const Expr& vector, std::string_view type) {
  return prefix(fmt::format("({})", type), vector);
}

Expr on_masks(Op op, const Expr& a, const Expr& b) {
  switch (op) {
    case Op::Mul: return infix(a, "&", b);
    case Op::Xor: return infix(a, "^", b);
    case Op::CmpLt: return infix(prefix("~", a), "&", b);
    default: return infix(a, "|", b);
  }
}

Expr converted(DType from, DType to, const Expr& value, const Target& target) {
  if (from == to) return value;
  if (to == DType::Bool) return infix(value, "!=", literal({from, 0}));
  const Expr number = from == DType::Bool ? prefix("-", value) : value;
  if (from == DType::Bool && to == DType::I32) return number;
  return {fmt::format("__builtin_convertvector({}, {})", number.text, vector_type(to, target)),
          Binding::Primary, true};
}

// Against most constants one comparison is enough, since only the other side can be a NaN.
Expr larger_real(const Node& second, const Expr& a, const Expr& b) {
  const bool is_easy = second.op == Op::Const && !std::isnan(second.value().as_f32()) &&
                       second.value() != Scalar::of(-0.0F);
  return call(is_easy ? "uir_vat_least" : "uir_vfmax", {a, b});
}

Expr wrapping(const Expr& a, std::string_view symbol, const Expr& b, const Target& target) {
  const std::string unsigned_type = fmt::format("u32x{}", target.lanes);
  return retyped(infix(retyped(a, unsigned_type), symbol, retyped(b, unsigned_type)),
                 vector_type(DType::I32, target));
}

}  // namespace

Expr as_vector(const Expr& value, DType dtype) {
  if (value.is_vector) return value;
  if (dtype == DType::Bool)
    return call("uir_vsplat_i32", {prefix("-", prefix("(int32_t)", value))});
  return call(dtype == DType::F32 ? "uir_vsplat" : "uir_vsplat_i32", {value});
}

bool has_vector_form(const Graph& graph, Bounds& bounds, NodeId id) {
  const Node& node = graph[id];
  switch (node.op) {
    case Op::Div:
    case Op::Mod:
    case Op::FloorDiv:
    case Op::FloorMod: return is_plain_arithmetic(graph, bounds, id);
    case Op::ClampedCast: return false;
    default: return is_elementwise(node.op) || node.op == Op::Hold;
  }
}

Expr spell_vector(const Graph& graph, Bounds& bounds, NodeId id, std::span<const Expr> x,
                  const Target& target) {
  const Node& node = graph[id];
  const DType from = graph[node.operands[0]].dtype;
  const auto lanes = [&](size_t i) { return as_vector(x[i], graph[node.operands[i]].dtype); };
  if (is_math(node.op)) return call(fmt::format("uir_v{}", spelling(node.op)), {x[0]});
  if (x.size() == 2 && from == DType::Bool) return on_masks(node.op, lanes(0), lanes(1));
  switch (node.op) {
    case Op::Where:
      return call(node.dtype == DType::F32 ? "uir_vpick" : "uir_vpick_i32",
                  {lanes(0), lanes(1), lanes(2)});
    case Op::Cast: return converted(from, node.dtype, x[0], target);
    case Op::Bitcast:
      if (from == node.dtype) return x[0];
      return from == DType::F32 ? call("uir_vbitcast", {x[0]})
                                : retyped(x[0], vector_type(DType::F32, target));
    case Op::Max:
      if (from == DType::I32) return call("uir_vmax", {lanes(0), lanes(1)});
      return larger_real(graph[node.operands[1]], lanes(0), lanes(1));
    case Op::Shl:
    case Op::MaskedShl:
      return wrapping(lanes(0), "<<", infix(lanes(1), "&", literal(Scalar::of(31))), target);
    case Op::Add:
    case Op::Mul:
      if (is_plain_arithmetic(graph, bounds, id)) break;
      return wrapping(lanes(0), node.op == Op::Add ? "+" : "*", lanes(1), target);
    default: break;
  }
  // The rest are C's operators. They spread a scalar over the lanes, unless it is as wide as a
  // counter.
  const auto fits = [&](size_t i) {
    return graph[node.operands[i]].op == Op::Const ? x[i] : lanes(i);
  };
  if (from == DType::I32 && x.size() == 2)
    return spell_scalar(graph, bounds, id, std::array{fits(0), fits(1)});
  return spell_scalar(graph, bounds, id, x);
}

}  // namespace uir::emit
