// Ops that rearrange a tensor, tell its shape, or make a constant. On small constants they all fold
// away, which is how a model's arithmetic on shapes disappears.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/limits.h"
#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

using enum DType;

Value sizes(const Call& call, const Shape& shape, const Elements& values) {
  return {call.constants.of(I32, shape, values), element_type("int64")};
}

Value constant(const Call& call) {
  if (call.attributes.size() != 1) refuse("it needs exactly one attribute");
  if (call.given("value")) return call.tensor("value");
  if (call.given("value_int")) return sizes(call, {}, {call.wide_integer("value_int")});
  if (call.given("value_ints")) return call.constants.integers(call.wide_integers("value_ints"));
  if (call.given("value_float")) return call.builder.scalar(F32, call.real("value_float"));
  return call.constants.reals(call.reals("value_floats"));
}

Value constant_of_shape(const Call& call) {
  if (!call.given("value")) return call.builder.filled(F32, call.known(0), 0);
  const Value value = call.tensor("value");
  return {expand(reshape(value, {}), call.known(0)), *value.type};
}

Tensor range(const Call& call) {
  const Tensor start = call.scalar(0);
  const auto bound = [&](size_t input) -> long double {
    call.scalar(input);
    if (start.dtype == F32) return call.known_reals(input)[0];
    return call.known_wide(input)[0];
  };
  long double steps = (bound(1) - bound(0)) / bound(2);
  // As in NumPy, a count that an f32 cannot tell from a whole number is that number.
  if (start.dtype == F32) steps = static_cast<float>(steps);
  if (bound(2) == 0 || !(steps <= limits::kStoredElements)) refuse("it has too many elements");
  const Tensor counts = call.builder.iota(steps > 0 ? static_cast<int64_t>(std::ceil(steps)) : 0);
  return start + cast(counts, start.dtype) * call.scalar(2);
}

Value eye_like(const Call& call) {
  require_rank(call[0], 2);
  const ElementType& type = element_type(call.integer("dtype", call.value(0).type->code));
  const Tensor above = positions(call[0], 1) - positions(call[0], 0);
  return {cast(equal(above, call.integer("k", 0)), type.dtype), type};
}

Value shape_of(const Call& call) {
  const int64_t rank = call[0].rank();
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = call.given(name) ? call.wide_integer(name) : fallback;
    return call[0].shape.begin() + std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const Shape part(bound("start", 0), std::max(bound("start", 0), bound("end", rank)));
  return sizes(call, {std::ssize(part)}, part);
}

Tensor reshaped(const Call& call) {
  Shape shape = call.known(1);
  for (size_t axis = 0; axis < shape.size() && !call.flag("allowzero"); ++axis) {
    if (shape[axis] == 0) shape[axis] = call[0].extent(axis);
  }
  if (std::ranges::count(shape, -1) == 1 && std::ranges::min(shape) == -1) {
    int64_t& open = *std::ranges::find(shape, -1);
    open = 1;
    const int64_t others = element_count(shape);
    open = others > 0 && call[0].size() % others == 0 ? call[0].size() / others : -1;
  }
  return reshape(call[0], shape);
}

Tensor flattened(const Call& call) {
  const Tensor& x = call[0];
  const int64_t asked = call.integer("axis", 1);
  const int64_t axis = asked == x.rank() ? asked : x.axis(asked);
  return reshape(x, {count_of_axes(x, 0, axis), count_of_axes(x, axis, x.rank())});
}

Tensor squeeze(const Call& call) {
  Shape shape = call[0].shape;
  const Shape axes = call.known(1, "axes");
  if (axes.empty()) std::erase(shape, 1);
  for (const int64_t axis : axes) {
    if (call[0].extent(axis) != 1) refuse("axis {} of {} is not 1", axis, type_of(call[0]));
    shape[call[0].axis(axis)] = -1;
  }
  std::erase(shape, -1);
  return reshape(call[0], shape);
}

Tensor unsqueezed(const Call& call) {
  Shape axes = call.known(1, "axes");
  for (int64_t& axis : axes) axis += axis < 0 ? call[0].rank() + std::ssize(axes) : 0;
  std::ranges::sort(axes);
  if (axes.empty() || axes[0] < 0 || std::ranges::adjacent_find(axes) != axes.end())
    refuse("its axes must be distinct axes of the result");
  Tensor x = call[0];
  for (const int64_t axis : axes) x = unsqueeze(x, axis);
  return x;
}

Tensor transpose(const Call& call) {
  Shape reversed = axes_from(0, call[0].rank());
  std::ranges::reverse(reversed);
  return permute(call[0], call.integers("perm", reversed));
}

Tensor expanded(const Call& call) {
  return expand(call[0], tensor::broadcast_shape(call[0].shape, call.known(1)));
}

Tensor tile(const Call& call) {
  const Shape repeats = call.known(1);
  if (std::ssize(repeats) != call[0].rank()) refuse("it needs a count for each axis");
  Tensor x = call[0];
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Tensor once = unsqueeze(x, axis);
    Shape copies = once.shape;
    copies[axis] = repeats[axis];
    x = regroup(expand(once, copies), axis, axis + 2, {repeats[axis] * x.shape[axis]});
  }
  return x;
}

// The bounds may be as large as an int64 can be, to mean "to the end".
Tensor sliced(const Call& call) {
  const Elements starts = call.has(1) ? call.known_wide(1) : call.wide_integers("starts");
  const Elements ends = call.has(1) ? call.known_wide(2) : call.wide_integers("ends");
  const Shape all = axes_from(0, std::ssize(starts));
  const Shape axes = call.has(3) ? call.known(3) : call.integers("axes", all);
  const Elements steps = call.has(4) ? call.known_wide(4) : Elements(all.size(), 1);
  if (ends.size() != all.size() || axes.size() != all.size() || steps.size() != all.size())
    refuse("its starts, ends, axes and steps differ in length");
  Tensor x = call[0];
  for (const int64_t i : all) {
    const int64_t extent = x.extent(axes[i]);
    const int64_t step = std::clamp(steps[i], -extent - 1, extent + 1);
    if (step == 0) refuse("a step cannot be 0");
    if (extent == 0) continue;
    const auto bounded = [&](int64_t bound, int64_t least) {
      return std::clamp(bound < 0 ? bound + extent : bound, least, step > 0 ? extent : extent - 1);
    };
    const int64_t start = bounded(starts[i], 0);
    const int64_t distance = bounded(ends[i], step > 0 ? 0 : -1) - start;
    const int64_t count = (distance + step + (step > 0 ? -1 : 1)) / step;
    x = slice(x, axes[i], start, std::max<int64_t>(count, 0), step);
  }
  return x;
}

Values split(const Call& call) {
  const int64_t axis = call.integer("axis", 0);
  const int64_t extent = call[0].extent(axis);
  const int64_t count = std::ssize(call.wanted);
  Shape lengths = call.known(1, "split");
  if (lengths.empty() && count > 0) {
    const int64_t length = (extent + count - 1) / count;
    for (int64_t i = 0; i < count; ++i)
      lengths.push_back(std::clamp<int64_t>(extent - i * length, 0, length));
  }
  if (std::ssize(lengths) != count || call.integer("num_outputs", count) != count ||
      std::accumulate(lengths.begin(), lengths.end(), int64_t{0}) != extent) {
    refuse("its {} outputs do not add up to an axis of {}", count, extent);
  }
  Values parts;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    parts.emplace_back(slice(call[0], axis, start, length));
    start += length;
  }
  return parts;
}

// The elements that stand for positions from `first` up to `end`, which lie outside the axis.
Tensor border(const Call& call, const Tensor& x, int64_t axis, int64_t first, int64_t end) {
  const int64_t extent = x.shape[axis];
  if (extent == 0 && end > first) refuse("an empty axis has nothing to pad with");
  require_small_table(end - first);
  const std::string_view mode = call.text("mode");
  const int64_t period = std::max<int64_t>(mode == "wrap" ? extent : 2 * extent - 2, 1);
  Shape indices = axes_from(first, end);
  for (int64_t& index : indices) {
    const int64_t phase = (index % period + period) % period;
    index = mode == "edge"   ? std::clamp<int64_t>(index, 0, extent - 1)
            : phase < extent ? phase
                             : period - phase;
  }
  return take(call, x, axis, indices);
}

Tensor padded(const Call& call) {
  Tensor x = call[0];
  const Shape amounts = call.known(1, "pads");
  const Shape axes = call.has(3) ? call.known(3) : axes_from(0, x.rank());
  if (amounts.size() != 2 * axes.size()) refuse("it needs two pads for each axis");
  Shape pads(2 * x.rank());
  for (size_t i = 0; i < amounts.size(); ++i)
    pads[2 * x.axis(axes[i % axes.size()]) + i / axes.size()] = amounts[i];
  if (call.choice("mode", {"constant", "reflect", "edge", "wrap"}) == "constant") {
    const bool is_zero =
        !call.has(2) || call[2].empty() || call.constants.evaluate(call[2], 1) == Elements{0};
    return is_zero ? pad(x, pads, call.real("value", 0)) : pad(x, pads, call.scalar(2));
  }
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t before = pads[2 * axis];
    const int64_t after = pads[2 * axis + 1];
    x = pad_axis(x, axis, std::min<int64_t>(before, 0), std::min<int64_t>(after, 0));
    const int64_t extent = x.shape[axis];
    x = concat(Tensors{border(call, x, axis, -before, 0), x,
                       border(call, x, axis, extent, extent + after)},
               axis);
  }
  return x;
}

Tensor center_crop_pad(const Call& call) {
  Tensor x = call[0];
  const Shape extents = call.known(1);
  const Shape axes = call.integers("axes", axes_from(0, x.rank()));
  if (extents.size() != axes.size()) refuse("it needs a size for each axis");
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t change = extents[i] - x.extent(axes[i]);
    x = pad_axis(x, axes[i], change / 2, change - change / 2);
  }
  return x;
}

int64_t block_size(const Call& call) {
  require_rank(call[0], 4);
  const int64_t block = call.integer("blocksize");
  if (block < 1) refuse("blocksize must be at least 1");
  return block;
}

bool has_depth_last(const Call& call) { return call.choice("mode", {"DCR", "CRD"}) == "DCR"; }

Tensor depth_to_space(const Call& call) {
  const int64_t block = block_size(call);
  const Shape& from = call[0].shape;
  const int64_t depth = from[1] / (block * block);
  const Tensor blocks = has_depth_last(call)
                            ? move_axis(regroup(call[0], 1, 2, {block, block, depth}), 3, 1)
                            : regroup(call[0], 1, 2, {depth, block, block});
  return reshape(permute(blocks, {0, 1, 4, 2, 5, 3}),
                 {from[0], depth, from[2] * block, from[3] * block});
}

Tensor space_to_depth(const Call& call) {
  const int64_t block = block_size(call);
  const Shape& from = call[0].shape;
  const Tensor blocks = regroup(call[0], 2, 4, {from[2] / block, block, from[3] / block, block});
  const Tensor moved =
      permute(blocks, has_depth_last(call) ? Shape{0, 3, 5, 1, 2, 4} : Shape{0, 1, 3, 5, 2, 4});
  return regroup(moved, 1, 4, {count_of_axes(moved, 1, 4)});
}

}  // namespace

Operators shape_operators() {
  return {
      {"Constant", 0, "value value_float value_floats value_int value_ints", constant},
      {"ConstantOfShape", 1, "value", constant_of_shape, "known shape"},
      {"Range", 3, "stash_type", range, "known inputs"},
      {"EyeLike", 1, "dtype k", eye_like},
      {"Shape", 1, "start end", shape_of},
      {"Size", 1, "", [](const Call& call) { return sizes(call, {}, {call[0].size()}); }},
      {"Identity", 1, "", [](const Call& call) { return call.value(0); }},
      {"Reshape", 2, "allowzero", reshaped, "known shape"},
      {"Flatten", 1, "axis", flattened},
      {"Squeeze", 2, "axes", squeeze, "known axes"},
      {"Unsqueeze", 2, "axes", unsqueezed, "known axes"},
      {"Transpose", 1, "perm", transpose},
      {"Expand", 2, "", expanded, "known shape"},
      {"Tile", 2, "", tile, "known counts"},
      {"Slice", 5, "starts ends axes", sliced, "known bounds"},
      {"Split", 2, "axis num_outputs split", split, "known lengths"},
      {"Concat", Operator::kMany, "axis",
       [](const Call& call) { return concat(call.all_inputs(), call.integer("axis")); }},
      {"Pad", 4, "mode pads value", padded, "known pads and axes"},
      {"CenterCropPad", 2, "axes", center_crop_pad, "known shape"},
      {"DepthToSpace", 1, "blocksize mode", depth_to_space},
      {"SpaceToDepth", 1, "blocksize mode", space_to_depth},
  };
}

}  // namespace uir::onnx
