#include "onnx/ops/common.h"

#include <algorithm>

#include "lang/text/print.h"

namespace uir::onnx {

std::function<Results(const Call&)> of_floats(std::function<Value(const Tensor&)> function) {
  return [function = std::move(function)](const Call& call) { return function(call.floats(0)); };
}

void require_shape(const Tensor& x, const Shape& shape, std::string_view what) {
  if (x.shape != shape)
    refuse("{} must have the shape {}, not {}", what, list_text(shape), list_text(x.shape));
}

void require_rank(const Tensor& x, int64_t rank) {
  if (x.rank() != rank) refuse("{} must have {} axes", type_of(x), rank);
}

void require_small_table(int64_t entries) {
  if (entries > kKnown) refuse("a table of {} entries is past the limit of {}", entries, kKnown);
}

int64_t count_of_axes(const Tensor& x, int64_t first, int64_t end) {
  return element_count(Dims(x.shape).subspan(first, end - first));
}

Shape spatial_axes(const Tensor& x) { return axes_from(x.axis(1) + 1, x.rank()); }

Tensor along(const Tensor& vector, const Tensor& x, int64_t axis) {
  return reshape(vector, joined({{x.extent(axis)}, Shape(x.rank() - 1 - x.axis(axis), 1)}));
}

Tensor positions(const Tensor& x, int64_t axis) {
  return along(x.builder->iota(x.extent(axis)), x, axis);
}

Tensor mean(const Tensor& x, const Shape& axes) {
  const Tensor total = keep_axes(sum(x, axes), x, axes);
  if (total.empty()) return total;
  const int64_t count = x.size() / total.size();
  return x.dtype == DType::F32 ? divide(total, count).exact() : truncated_quotient(total, count);
}

Tensor arg_max(const Tensor& x, int64_t axis, bool takes_last) {
  if (x.extent(axis) == 0) refuse("an empty axis has no greatest element");
  const Tensor key = sort_key(x);
  const Tensor is_less = key < keep_axes(reduce(key, Op::Max, {axis}), x, {axis});
  const int direction = takes_last ? 1 : -1;
  return reduce(where(is_less, INT32_MIN, positions(x, axis) * direction), Op::Max, {axis}) *
         direction;
}

Tensor less_zero_point(const Call& call, size_t input, int64_t axis) {
  const Tensor& x = call.indices(input);
  if (!call.has(input + 2)) return x;
  const Tensor& zero = call[input + 2];
  return x - expand(zero.rank() == 1 && zero.size() > 1 ? along(zero, x, axis) : zero, x.shape);
}

Tensor take(const Call& call, const Tensor& x, int64_t axis, const Shape& indices) {
  axis = x.axis(axis);
  const int64_t count = std::ssize(indices);
  if (count == 0) return slice(x, axis, 0, 0);
  // Is it a slice, each element of which is repeated?
  const int64_t repeats =
      std::ranges::find_if(indices, [&](int64_t i) { return i != indices[0]; }) - indices.begin();
  const int64_t step = repeats == count ? 1 : indices[repeats] - indices[0];
  bool is_regular = count % repeats == 0;
  for (int64_t i = 0; i < count; ++i) is_regular &= indices[i] == indices[0] + i / repeats * step;
  if (is_regular) {
    const Tensor once = unsqueeze(slice(x, axis, indices[0], count / repeats, step), axis + 1);
    Shape repeated = once.shape;
    repeated[axis + 1] = repeats;
    return regroup(expand(once, repeated), axis, axis + 2, {count});
  }
  if (count > kShortVector) return gather(x, axis, call.constants.integers(indices));
  Tensors parts;
  for (const int64_t index : indices) parts.push_back(pick(x, axis, index));
  return move_axis(stack(parts), 0, axis);
}

std::function<Tensors(Tensors)> element_places(const Tensor& x, int64_t signed_axis,
                                               const Tensor& indices) {
  const int64_t axis = x.axis(signed_axis);
  require_rank(indices, x.rank());
  for (int64_t other = 0; other < x.rank() && !indices.empty(); ++other) {
    if (x.shape[other] < (other == axis ? 1 : indices.shape[other]))
      refuse("{} cannot index {}", type_of(indices), type_of(x));
  }
  return [=, extent = x.shape[axis]](Tensors coordinates) {
    coordinates[axis] = at(indices, coordinates) % extent;
    return coordinates;
  };
}

Tensor gather_elements(const Tensor& x, int64_t axis, const Tensor& indices) {
  const auto place = element_places(x, axis, indices);
  return x.builder->tabulate(x.dtype, indices.shape,
                             [&](const Tensors& i) { return at(x, place(i)); });
}

Tensor reverse_sequences(const Tensor& x, const Tensor& lengths) {
  require_shape(lengths, {x.extent(1)}, "the lengths");
  return x.builder->tabulate(x.dtype, x.shape, [&](Tensors i) {
    const Tensor length = at(lengths, {i[1]});
    i[0] = where(i[0] < length, length - 1 - i[0], i[0]) % x.shape[0];
    return at(x, i);
  });
}

}  // namespace uir::onnx
