#include "lang/sugar/sugar.h"

#include <array>

#include "ir/error.h"
#include "lang/types/typing.h"

namespace uir {
namespace {

using enum DType;

constexpr float kOneOverLn2 = 1.442695F;
// From here on, every f32 is a whole number.
constexpr float kTwoToThe23 = 8388608.0F;

// `value` in the dtype and shape of `like`.
NodeId number_like(Graph& graph, NodeId like, float value) {
  const Node& node = graph[like];
  const bool is_real = node.dtype == F32;
  return graph.filled(is_real ? Scalar::of(value) : Scalar::of(static_cast<int32_t>(value)),
                      node.shape);
}

NodeId with_number(Graph& graph, Op op, NodeId x, float value) {
  return graph.apply(op, {x, number_like(graph, x, value)});
}

NodeId negated(Graph& graph, NodeId x) { return with_number(graph, Op::Mul, x, -1); }

// A `where` computes both arms, so the cast is given 0 in place of anything that would not fit.
NodeId floor_of(Graph& graph, NodeId x, Op to_integer) {
  const NodeId magnitude = graph.apply(Op::Max, {x, negated(graph, x)});
  const NodeId is_small = with_number(graph, Op::CmpLt, magnitude, kTwoToThe23);
  const NodeId safe = graph.apply(Op::Where, {is_small, x, number_like(graph, x, 0)});
  const NodeId truncated = graph.convert(Op::Cast, graph.convert(to_integer, safe, I32), F32);
  const NodeId went_up = graph.apply(Op::CmpLt, {safe, truncated});
  const NodeId floored =
      graph.apply(Op::Where, {went_up, with_number(graph, Op::Add, truncated, -1), truncated});
  return graph.apply(Op::Where, {is_small, floored, x});
}

NodeId equality(Graph& graph, NodeId x, NodeId y) {
  const NodeId yes = graph.filled(Scalar::of(true), graph[x].shape);
  if (graph[x].dtype == Bool) return graph.apply(Op::Xor, {graph.apply(Op::Xor, {x, y}), yes});
  const NodeId no = graph.filled(Scalar::of(false), graph[x].shape);
  const NodeId is_below = graph.apply(Op::CmpLt, {x, y});
  const NodeId is_above = graph.apply(Op::CmpLt, {y, x});
  return graph.apply(Op::Where, {is_below, no, graph.apply(Op::Where, {is_above, no, yes})});
}

void expect_matrices(const Site& site) {
  site.expect_count(2);
  site.expect_values();
  for (const size_t i : {0, 1}) {
    if (site[i].shape.size() == 2 && (only(site[i].dtype) & kNumbers) != 0) continue;
    site.refuse_types(
        {i}, rule::kSugar, "matrices of i32 or f32",
        site[i].shape.size() == 1 ? "`reshape` a vector to one row or one column" : "");
  }
  if (site[0].dtype != site[1].dtype)
    site.refuse_types({1, 0}, rule::kSugar, "operands of one dtype");
  if (site[0].shape[1] != site[1].shape[0]) {
    site.refuse_types({1, 0}, rule::kSugar, "shapes [M K] and [K N]");
  }
  site.expect_tensor_outside_loops();
}

// Both sides become [K M N], so that the axis to sum comes first.
NodeId matrix_product(const Site& site) {
  expect_matrices(site);
  Graph& graph = site.graph();
  const int64_t m = site[0].shape[0];
  const int64_t k = site[0].shape[1];
  const int64_t n = site[1].shape[1];
  const std::array all{k, m, n};
  site.expect_within_limits(all);
  const NodeId rows =
      graph.permute(graph.reshape(site.operands[0], Shape{m, k, 1}), Shape{1, 0, 2});
  const NodeId left = graph.expand(rows, all);
  const NodeId right = graph.expand(graph.reshape(site.operands[1], Shape{k, 1, n}), all);
  return graph.reduce(graph.apply(Op::Mul, {left, right}), Op::Add, 1);
}

}  // namespace

NodeId expand_sugar(const Site& site, Gradients& gradients) {
  Graph& graph = site.graph();
  const bool is_elementwise = info(site.op).takes != 0;
  if (is_elementwise) expect_elementwise(site);
  const NodeId x = is_elementwise ? site.operands.front() : kNoNode;
  const NodeId y = is_elementwise ? site.operands.back() : kNoNode;
  switch (site.op) {
    case Op::Neg: return negated(graph, x);
    case Op::Sub: return graph.apply(Op::Add, {x, negated(graph, y)});
    case Op::Relu: return with_number(graph, Op::Max, x, 0);
    case Op::Fdiv: return graph.apply(Op::Mul, {x, graph.apply(Op::Recip, {y})});
    case Op::Exp: return graph.apply(Op::Exp2, {with_number(graph, Op::Mul, x, kOneOverLn2)});
    case Op::Log: return with_number(graph, Op::Mul, graph.apply(Op::Log2, {x}), kLn2);
    case Op::Floor:
      return floor_of(graph, x, site.checking.is_classic() ? Op::Cast : Op::ClampedCast);
    case Op::CmpEq: return equality(graph, x, y);
    case Op::Matmul: return matrix_product(site);
    case Op::Gradient: return gradients.expand(site);
    case UIR_ELEMENTWISE_OPS:
    case UIR_STRUCTURAL_OPS: break;
  }
  throw InternalError(graph.origin(), "only sugar can be expanded");
}

}  // namespace uir
