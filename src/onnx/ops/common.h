// Steps that operators of more than one family take.
#pragma once

#include "onnx/elements.h"
#include "onnx/math.h"
#include "onnx/operators.h"

namespace uir::onnx {

// An operator that is a function of one float tensor.
std::function<Results(const Call&)> of_floats(std::function<Value(const Tensor&)> function);

void require_shape(const Tensor& x, const Shape& shape, std::string_view what);
void require_rank(const Tensor& x, int64_t rank);
// Refuses a table of more than kKnown entries.
void require_small_table(int64_t entries);

// The product of the extents from `first` up to `end`.
int64_t count_of_axes(const Tensor& x, int64_t first, int64_t end);
// The axes after the batch and the channels.
Shape spatial_axes(const Tensor& x);
// A vector, made to broadcast along one axis of x.
Tensor along(const Tensor& vector, const Tensor& x, int64_t axis);
// The position along an axis of x, made to broadcast with it.
Tensor positions(const Tensor& x, int64_t axis);
// The means over some axes, which keep size 1.
Tensor mean(const Tensor& x, const Shape& axes);
// The position of the greatest element along an axis, which is dropped.
Tensor arg_max(const Tensor& x, int64_t axis, bool takes_last = false);
// An operand of an integer product. Its zero point is two inputs on; a vector lies along `axis`.
Tensor less_zero_point(const Call& call, size_t input, int64_t axis);

// The elements at known positions along an axis. Regular ones need no table and no loop.
Tensor take(const Call& call, const Tensor& x, int64_t axis, const Shape& indices);
// From coordinates in `indices` to those in x: for axis 0, from [i j] to [indices[i j] j].
std::function<Tensors(Tensors)> element_places(const Tensor& x, int64_t signed_axis,
                                               const Tensor& indices);
Tensor gather_elements(const Tensor& x, int64_t axis, const Tensor& indices);
// x[time batch ...], with the first lengths[b] steps of each sequence b reversed.
Tensor reverse_sequences(const Tensor& x, const Tensor& lengths);

// The activations that recurrent layers can ask for too.
Tensor leaky_relu(const Tensor& x, const Operand& slope);
Tensor elu(const Tensor& x, float alpha);
Tensor hard_sigmoid(const Tensor& x, float alpha, float beta);
Tensor softsign(const Tensor& x);

}  // namespace uir::onnx
