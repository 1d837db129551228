#include "emit/print/operators.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ir/error.h"

namespace uir::emit {

Expr Operators::apply(NodeId id, std::vector<Expr> x) {
  const Node& node = graph_[id];
  const InstructionRow row = row_of(plan_.instructions[id]);
  const bool on_vectors = std::ranges::any_of(x, &Expr::is_vector);
  if (on_vectors) spread(id, row.form, x);
  const std::string_view name = on_vectors ? row.vector : row.scalar;
  switch (row.form) {
    case Form::Copy: return x[0];
    case Form::Infix: return infix(x[0], name, x[1]);
    case Form::Call: return helper(name, x);
    case Form::Negate: return negation(x[0]);
    case Form::Reciprocal: return infix(literal(Scalar::of(1.0F)), "/", x[0]);
    case Form::Choose: return choose(node.dtype, x);
    case Form::NotZero: return infix(x[0], "!=", literal({graph_[node.operands[0]].dtype, 0}));
    case Form::Convert: return convert(graph_[node.operands[0]].dtype, node.dtype, x[0]);
    case Form::Pick: return pick(id, std::move(x));
    case Form::Math:
      return helper(fmt::format("uir_{}{}", on_vectors ? "v" : "", spelling(node.op)), x);
    case Form::Fused:
      if (!fuses()) return infix(x[0], "+", unfused_term(id, x[1], x[2]));
      return helper(name,
                    {plan_.multiply_adds.at(id).subtracts ? negation(x[1]) : x[1], x[2], x[0]});
    case Form::Leaf:
    case Form::Load:
    case Form::Table: break;
  }
  throw InternalError(node.origin, fmt::format("{} has no C", spelling(node.op)));
}

Expr Operators::unfused_term(NodeId id, const Expr& left, const Expr& right) const {
  const Expr product = infix(left, "*", right);
  return plan_.multiply_adds.at(id).subtracts ? negation(product) : product;
}

// C's operators spread a float or a literal over the lanes by themselves, but not a wide counter.
void Operators::spread(NodeId id, Form form, std::vector<Expr>& x) {
  const Operands operands = plan_.operands_of(id);
  for (size_t i = 0; i < x.size(); ++i) {
    const Node& operand = graph_[operands[i]];
    const bool spreads_itself =
        operand.dtype == DType::F32 || (operand.dtype == DType::I32 && operand.op == Op::Const);
    if (form != Form::Infix || !spreads_itself) x[i] = as_vector(x[i], operand.dtype);
  }
}

Expr Operators::choose(DType dtype, const std::vector<Expr>& x) {
  if (x[0].is_vector) return lane_helper("uir_vpick", dtype, x);
  return {fmt::format("{} ? {} : {}", x[0].as(Binding::Prefix), x[1].as(Binding::Sum),
                      x[2].as(Binding::Sum)),
          Binding::Loose};
}

Expr Operators::convert(DType from, DType to, const Expr& value) {
  if (!value.is_vector) return cast(c_type(to).scalar, value);
  const Expr number = c_type(from).is_mask ? negation(value) : value;
  if (c_type(from).lane == c_type(to).lane) return number;
  return {fmt::format("__builtin_convertvector({}, {})", number.text, vector_of(to)),
          Binding::Primary, true};
}

Expr Operators::pick(NodeId id, std::vector<Expr> x) {
  const NodeId table = graph_[id].operands[0];
  if (const std::string_view guard = row_of(plan_.instructions[id]).scalar; !guard.empty())
    x[1] = helper(guard, {x[1], integer(graph_[table].size())});
  const Expr element = subscript(x[0], x[1]);
  if (plan_.instructions[table] != Instruction::LoadBool) return element;
  return helper(row_of(Instruction::LoadBool).scalar, {prefix("&", element)});
}

Expr Operators::helper(std::string_view name, const std::vector<Expr>& arguments) {
  Expr result = call(use(name), arguments);
  result.is_vector = std::ranges::any_of(arguments, &Expr::is_vector);
  return result;
}

Expr Operators::lane_helper(std::string_view name, DType dtype,
                            const std::vector<Expr>& arguments) {
  Expr result = helper(fmt::format("{}{}", name, c_type(dtype).helper_suffix), arguments);
  result.is_vector = true;
  return result;
}

Expr Operators::constant(Scalar value) {
  if (value.dtype == DType::F32 && !std::isfinite(value.as_f32())) use("INFINITY");
  return literal(value);
}

Expr Operators::as_vector(const Expr& value, DType dtype) {
  if (value.is_vector) return value;
  return lane_helper("uir_vsplat", dtype,
                     {c_type(dtype).is_mask ? negation(cast("int32_t", value)) : value});
}

}  // namespace uir::emit
