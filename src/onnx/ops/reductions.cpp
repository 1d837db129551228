// Reductions over axes, and the ops that walk along one: arg-max, top-k and running totals.
#include <cmath>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

using enum DType;
using Reduction = Tensor (*)(const Tensor&, const Shape&);
using Combine = Tensor (*)(const Tensor&, const Tensor&);

// Reverses the order of a dtype, and undoes itself.
Tensor flipped(const Tensor& x) {
  return x.dtype == F32 ? -x : apply(Op::Xor, x, x.dtype == I32 ? -1 : 1);
}

Tensor greatest(const Tensor& x, const Shape& axes) { return reduce(x, Op::Max, axes); }
Tensor least(const Tensor& x, const Shape& axes) { return flipped(greatest(flipped(x), axes)); }
Tensor product(const Tensor& x, const Shape& axes) { return reduce(x, Op::Mul, axes); }
Tensor l1_norm(const Tensor& x, const Shape& axes) { return sum(magnitude(x), axes); }
Tensor sum_of_squares(const Tensor& x, const Shape& axes) { return sum(x * x, axes); }
Tensor l2_norm(const Tensor& x, const Shape& axes) { return sqrt(sum(x * x, axes)); }
Tensor log_sum(const Tensor& x, const Shape& axes) { return log(sum(x, axes)); }

Tensor log_sum_exp(const Tensor& x, const Shape& axes) {
  const Tensor top = greatest(x, axes);
  const Tensor shift = where(is_finite(top), top, 0);
  return log(sum(quick_exp(x - keep_axes(shift, x, axes)), axes)) + shift;
}

Tensor as_asked(const Call& call, const Tensor& reduced, const Shape& axes) {
  if (call.flag("keepdims", true)) return keep_axes(reduced, call[0], axes);
  Shape shape = call[0].shape;
  for (const int64_t axis : axes) shape[call[0].axis(axis)] = -1;
  std::erase(shape, -1);
  return reshape(reduced, shape);
}

Operator reducing(std::string_view name, Reduction reduction) {
  const auto build = [reduction](const Call& call) {
    Shape axes = call.known(1, "axes");
    if (axes.empty() && !call.flag("noop_with_empty_axes")) axes = axes_from(0, call[0].rank());
    return as_asked(call, reduction(call[0], axes), axes);
  };
  return {name, 2, "axes keepdims noop_with_empty_axes", build, "known axes"};
}

// NaN wins either way, as in NumPy.
Value arg_extreme(const Call& call, const Tensor& x) {
  const int64_t axis = call.integer("axis", 0);
  const Tensor position = arg_max(x, axis, call.flag("select_last_index"));
  return {as_asked(call, position, {axis}), element_type("int64")};
}

// A selection sort that stops after k: each round finds the best element that is not yet taken.
Results top_k(const Call& call) {
  const int64_t axis = call.integer("axis", -1);
  const Tensor x = move_axis(call[0], axis, -1);
  const int64_t k = call.has(1) ? call.known_integer(1) : call.integer("k");
  const int64_t extent = x.extent(-1);
  if (k < 0 || k > extent) refuse("an axis of {} has no top {}", extent, k);
  const int64_t rows = count_of_axes(x, 0, x.rank() - 1);
  const Tensor rising = reshape(sort_key(x), {rows, extent});
  const Tensor keys = call.flag("largest", true) ? rising : flipped(rising);
  const Memory best = call.builder.alloc(I32, {rows, k});
  const Memory taken = call.builder.alloc(Bool, {rows, extent});
  call.builder.repeat(best.shape, [&](const Tensors& round) {
    const Tensor& row = round[0];
    call.builder.repeat({extent}, [&](const Tensors& i) {
      // The counter times zero holds the load inside this loop.
      const Tensor leader = best.at({row, round[1] + i[0] * 0}) % extent;
      const Tensor is_better = at(keys, {row, i[0]}) > at(keys, {row, leader});
      const Tensor wins = (is_better | taken.at({row, leader})) & !taken.at({row, i[0]});
      best.put(round, where(wins, i[0], leader));
    });
    taken.put({row, best.at(round) % extent}, call.builder.scalar(Bool, 1));
  });
  Shape shape = x.shape;
  shape.back() = k;
  const Tensor indices = reshape(best.load(), shape);
  return {move_axis(gather_elements(x, -1, indices), -1, axis),
          {move_axis(indices, -1, axis), element_type("int64")}};
}

Tensor cumulative(const Call& call, int64_t axis, double identity, Combine combine) {
  const Tensor& x = call[0];
  axis = x.axis(axis);
  const int64_t extent = x.shape[axis];
  const Tensor terms =
      reshape(x, {count_of_axes(x, 0, axis), extent, count_of_axes(x, axis + 1, x.rank())});
  const Memory totals = call.builder.alloc(x.dtype, {terms.shape[0], terms.shape[2]});
  totals.store(call.builder.filled(x.dtype, totals.shape, identity));
  const Memory result = call.builder.alloc(x.dtype, terms.shape);
  call.builder.repeat(terms.shape, [&](Tensors i) {
    if (call.flag("reverse")) i[1] = extent - 1 - i[1];
    const Tensor before = totals.at({i[0], i[2]});
    const Tensor after = combine(before, at(terms, i));
    totals.put({i[0], i[2]}, after);
    result.put(i, call.flag("exclusive") ? before : after);
  });
  return reshape(result.load(), x.shape);
}

Tensor cumulative_sum(const Call& call) {
  return cumulative(call, call.known_integer(1), 0,
                    [](const Tensor& x, const Tensor& y) { return x + y; });
}

Tensor cumulative_product(const Call& call) {
  return cumulative(call, call.known_integer(1), 1,
                    [](const Tensor& x, const Tensor& y) { return x * y; });
}

Tensor cumulative_log_sum_exp(const Call& call) {
  return cumulative(call, call.integer("axis", 0), -HUGE_VAL,
                    [](const Tensor& x, const Tensor& y) { return log_add_exp(x, y); });
}

}  // namespace

Operators reduction_operators() {
  constexpr std::string_view kArgAttributes = "axis keepdims select_last_index";
  return {
      reducing("ReduceSum", tensor::sum),
      reducing("ReduceMean", mean),
      reducing("ReduceMax", greatest),
      reducing("ReduceMin", least),
      reducing("ReduceProd", product),
      reducing("ReduceL1", l1_norm),
      reducing("ReduceL2", l2_norm),
      reducing("ReduceSumSquare", sum_of_squares),
      reducing("ReduceLogSum", log_sum),
      reducing("ReduceLogSumExp", log_sum_exp),
      {"ArgMax", 1, kArgAttributes, [](const Call& call) { return arg_extreme(call, call[0]); }},
      {"ArgMin", 1, kArgAttributes,
       [](const Call& call) { return arg_extreme(call, flipped(call[0])); }},
      {"TopK", 2, "axis k largest sorted", top_k, "known k; takes k passes over the axis"},
      {"CumSum", 2, "exclusive reverse", cumulative_sum, "known axis"},
      {"CumProd", 2, "exclusive reverse", cumulative_product, "known axis"},
      {"LogCumSumExp", 1, "axis", cumulative_log_sum_exp},
  };
}

}  // namespace uir::onnx
