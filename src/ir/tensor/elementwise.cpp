// Elementwise ops. Each expands its operands to their common shape, and is then one core op or a
// few. What can be done to an operand alone, such as its reciprocal, is done before it is expanded.
#include <array>

#include <fmt/core.h>

#include "ir/tensor/builder.h"

namespace uir::tensor {
namespace {

using enum DType;

bool takes(Op op, DType dtype) { return op == Op::Stage || (info(op).takes & only(dtype)) != 0; }

void require_dtype(const Tensor& x, bool is_right) {
  if (!is_right) throw BadOperands(fmt::format("an operand cannot be {}", type_of(x)));
}

// Two numbers are f32.
std::array<Tensor, 2> of_one_dtype(Builder& builder, const Operand& x, const Operand& y) {
  const DType dtype = x.tensor.builder ? x.tensor.dtype : y.tensor.builder ? y.tensor.dtype : F32;
  const Tensor a = x.tensor.builder ? x.tensor : builder.scalar(dtype, x.number);
  const Tensor b = y.tensor.builder ? y.tensor : builder.scalar(dtype, y.number);
  if (a.dtype != b.dtype)
    throw BadOperands(fmt::format("{} and {} differ in type", type_of(a), type_of(b)));
  return {a, b};
}

Builder& builder_of(const Operand& x, const Operand& y) {
  return *(x.tensor.builder ? x : y).tensor.builder;
}

Tensor elementwise(Op op, DType dtype, const Tensors& operands) {
  Shape shape;
  for (const Tensor& operand : operands) shape = broadcast_shape(shape, operand.shape);
  return operands[0].builder->traced(dtype, shape, [&](Graph& graph) {
    std::vector<NodeId> nodes;
    for (const Tensor& operand : operands) nodes.push_back(expand(operand, shape).node);
    return graph.make(op, dtype, shape, nodes);
  });
}

Tensor in_dialect(Op op, const Operand& x, const Operand& y) {
  return apply(builder_of(x, y).dialect() == Dialect::Classic ? op : meaning_in_10_411(op), x, y);
}

}  // namespace

Tensor apply(Op op, const Tensor& x) {
  require_dtype(x, takes(op, x.dtype));
  return elementwise(op, x.dtype, {x});
}

Tensor apply(Op op, const Operand& x, const Operand& y) {
  const auto [a, b] = of_one_dtype(builder_of(x, y), x, y);
  require_dtype(a, takes(op, a.dtype));
  return elementwise(op, op == Op::CmpLt ? Bool : a.dtype, {a, b});
}

Tensor where(const Tensor& condition, const Operand& x, const Operand& y) {
  require_dtype(condition, condition.dtype == Bool);
  const auto [a, b] = of_one_dtype(*condition.builder, x, y);
  return elementwise(Op::Where, a.dtype, {condition, a, b});
}

Tensor cast(const Tensor& x, DType dtype) {
  if (x.dtype == dtype) return x;
  const bool clamps = x.builder->dialect() != Dialect::Classic && x.dtype == F32 && dtype == I32;
  return elementwise(clamps ? Op::ClampedCast : Op::Cast, dtype, {x});
}

Tensor bitcast(const Tensor& x, DType dtype) {
  if (x.dtype == dtype) return x;
  require_dtype(x, x.dtype != Bool && dtype != Bool);
  return elementwise(Op::Bitcast, dtype, {x});
}

Tensor operator-(const Tensor& x) { return x * -1; }
Tensor operator+(const Operand& x, const Operand& y) { return apply(Op::Add, x, y); }
Tensor operator*(const Operand& x, const Operand& y) { return apply(Op::Mul, x, y); }

Tensor operator-(const Operand& x, const Operand& y) {
  return y.tensor.builder ? x + -y.tensor : x + -y.number;
}

Tensor operator/(const Operand& x, const Operand& y) {
  if ((x.tensor.builder ? x : y).tensor.dtype != F32) return in_dialect(Op::Div, x, y);
  if (!y.tensor.builder) return x * (1 / y.number);
  const Tensor reciprocal = apply(Op::Recip, y.tensor);
  return !x.tensor.builder && x.number == 1 ? reciprocal : x * reciprocal;
}

Tensor operator%(const Operand& x, const Operand& y) { return in_dialect(Op::Mod, x, y); }
Tensor operator<(const Operand& x, const Operand& y) { return apply(Op::CmpLt, x, y); }
Tensor operator>(const Operand& x, const Operand& y) { return y < x; }

Tensor operator!(const Tensor& x) {
  require_dtype(x, x.dtype == Bool);
  return apply(Op::Xor, x, true);
}

Tensor operator&(const Tensor& x, const Tensor& y) {
  return where(x, y, x.builder->scalar(Bool, 0));
}

Tensor operator|(const Tensor& x, const Tensor& y) {
  return where(x, x.builder->scalar(Bool, 1), y);
}

Tensor maximum(const Operand& x, const Operand& y) { return apply(Op::Max, x, y); }

Tensor quick_exp(const Tensor& x) { return apply(Op::Exp2, x * 1.442695F); }

}  // namespace uir::tensor
