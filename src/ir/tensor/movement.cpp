// Ops that only rearrange elements. Most are a few of the language's movement ops, which cost
// nothing once fused. A stride is a reshape and a window; sliding windows are a stack of evenly
// spaced ones. What the movement ops cannot say, as a gather, is a loop into an alloc.
#include <algorithm>
#include <array>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "ir/tensor/builder.h"

namespace uir::tensor {
namespace {

// The interpreter goes through all of the result for each of these.
constexpr size_t kMostPaddedParts = 16;
// Each tap is a statement.
constexpr int64_t kMostTaps = 1 << 16;

[[noreturn]] void refuse(const Tensor& x, std::string_view what, const Shape& numbers) {
  throw BadOperands(fmt::format("{} {} [{}]", type_of(x), what, absl::StrJoin(numbers, " ")));
}

// The node to move in place of x's: the one under a reshape, or the scalar that fills x.
NodeId beneath(const Tensor& x, Op op) {
  const Graph& graph = x.builder->graph();
  const Node& node = graph[x.node];
  if (node.op != op) return x.node;
  return op == Op::Reshape || graph[node.operands[0]].is_scalar() ? node.operands[0] : x.node;
}

bool undoes(const Shape& order, const Graph& graph, const Node& node) {
  if (node.op != Op::Permute) return false;
  Shape both;
  for (const int64_t axis : order) both.push_back(graph.list(node)[axis]);
  return std::ranges::is_sorted(both);
}

Shape with_extent(Shape shape, int64_t axis, int64_t extent) {
  shape[axis] = extent;
  return shape;
}

int64_t count_between(const Tensor& x, int64_t first, int64_t end) {
  return element_count(Dims(x.shape).subspan(first, end - first));
}

// Of each run of `step` elements along an axis, the one at `phase`.
Tensor every(const Tensor& x, int64_t axis, int64_t step, int64_t phase) {
  if (step == 1) return x;
  return pick(regroup(x, axis, axis + 1, {x.shape[axis] / step, step}), axis + 1, phase);
}

Tensor reversed(const Tensor& x, int64_t axis) {
  const int64_t last = x.shape[axis] - 1;
  if (last >= kShortVector) {
    return x.builder->tabulate(x.dtype, x.shape, [&](Tensors coordinates) {
      coordinates[axis] = last - coordinates[axis];
      return at(x, coordinates);
    });
  }
  Tensors parts;
  for (int64_t position = last; position >= 0; --position) parts.push_back(pick(x, axis, position));
  return move_axis(stack(parts), 0, axis);
}

// Each part goes straight to its place: by one store where that is one run of the result.
Tensor concat_in_memory(const Tensors& parts, int64_t axis, const Shape& shape) {
  Builder& builder = *parts[0].builder;
  const int64_t rows = count_between(parts[0], 0, axis);
  const Memory whole = builder.alloc(parts[0].dtype, {rows, element_count(shape) / rows});
  int64_t first = 0;
  for (const Tensor& part : parts) {
    const Tensor table = reshape(part, {rows, part.size() / rows});
    if (rows == 1) {
      whole.store(part, first);
    } else {
      builder.repeat(table.shape, [&](const Tensors& i) {
        whole.put({i[0], i[1] + first}, at(table, i));
      });
    }
    first += table.shape[1];
  }
  return reshape(whole.load(), shape);
}

// Each part is padded with those before it. Rangeify gives each loops that write it in place.
Tensor concat_by_pads(const Tensors& parts, int64_t axis, const Shape& shape) {
  Tensor whole;
  int64_t first = 0;
  for (const Tensor& part : parts) {
    Shape pads(2 * shape.size());
    pads[2 * axis] = first;
    first += part.shape[axis];
    pads[2 * axis + 1] = shape[axis] - first;
    whole = pads[2 * axis] == 0 ? pad(part, pads) : pad(part, pads, whole);
  }
  return whole;
}

// x[A... I B...] gives [tap A... place B...]. The axis has room for a whole stride at each place.
Tensor taps_along(const Tensor& x, int64_t axis, const Slide& slide, int64_t places) {
  if (slide.taps == slide.stride && slide.dilation == 1) {
    const Tensor tiled = slice(x, axis, 0, places * slide.taps);
    return move_axis(regroup(tiled, axis, axis + 1, {places, slide.taps}), axis + 1, 0);
  }
  if (slide.taps > kMostTaps) {
    throw BadOperands(
        fmt::format("a window of {} taps is past the limit of {}", slide.taps, kMostTaps));
  }
  Tensors taps;
  for (int64_t tap = 0; tap < slide.taps; ++tap)
    taps.push_back(slice(x, axis, tap * slide.dilation, places * slide.stride));
  return every(stack(taps), axis + 1, slide.stride, 0);
}

}  // namespace

Shape broadcast_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_shape(b, a);
  Shape shape = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& extent = shape[a.size() - b.size() + i];
    if (extent == 1) extent = b[i];
    if (b[i] == extent || b[i] == 1) continue;
    throw BadOperands(fmt::format("the shapes [{}] and [{}] do not broadcast",
                                  absl::StrJoin(a, " "), absl::StrJoin(b, " ")));
  }
  return shape;
}

Tensor expand(const Tensor& x, const Shape& shape) {
  if (x.shape == shape) return x;
  if (broadcast_shape(x.shape, shape) != shape) refuse(x, "does not broadcast to", shape);
  return x.builder->traced(x.dtype, shape, [&](Graph& graph) {
    if (const NodeId fill = beneath(x, Op::Expand); graph[fill].is_scalar())
      return graph.expand(fill, shape);
    const Tensor ranked = reshape(x, joined({Shape(shape.size() - x.shape.size(), 1), x.shape}));
    return ranked.shape == shape ? ranked.node : graph.expand(ranked.node, shape);
  });
}

Tensor reshape(const Tensor& x, const Shape& shape) {
  if (x.shape == shape) return x;
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }) ||
      element_count(shape) != x.size()) {
    refuse(x, "cannot be reshaped to", shape);
  }
  return x.builder->traced(x.dtype, shape, [&](Graph& graph) {
    if (const NodeId fill = beneath(x, Op::Expand); graph[fill].is_scalar())
      return shape.empty() ? fill : graph.expand(fill, shape);
    const NodeId source = beneath(x, Op::Reshape);
    return same_shape(graph[source].shape, shape) ? source : graph.reshape(source, shape);
  });
}

Tensor regroup(const Tensor& x, int64_t first, int64_t end, const Shape& extents) {
  if (end > x.rank()) x.axis(end - 1);
  const auto axes = x.shape.begin();
  return reshape(x, joined({Shape(axes, axes + first), extents, Shape(axes + end, x.shape.end())}));
}

Tensor unsqueeze(const Tensor& x, int64_t axis) {
  const int64_t place = axis == -1 || axis == x.rank() ? x.rank() : x.axis(axis + (axis < 0));
  return regroup(x, place, place, {1});
}

Tensor flatten(const Tensor& x) { return reshape(x, {x.size()}); }

Tensor permute(const Tensor& x, const Shape& order) {
  if (order.size() != x.shape.size() || !std::ranges::is_permutation(order, axes_from(0, x.rank())))
    refuse(x, "cannot have its axes in the order", order);
  Shape shape;
  Shape moved;  // axes of size 1 can go anywhere by a reshape
  for (const int64_t axis : order) {
    shape.push_back(x.shape[axis]);
    if (x.shape[axis] != 1) moved.push_back(axis);
  }
  if (std::ranges::is_sorted(moved)) return reshape(x, shape);
  return x.builder->traced(x.dtype, shape, [&](Graph& graph) {
    const Node& node = graph[x.node];
    return undoes(order, graph, node) ? node.operands[0] : graph.permute(x.node, order);
  });
}

Tensor move_axis(const Tensor& x, int64_t from, int64_t to) {
  Shape order = axes_from(0, x.rank());
  order.erase(order.begin() + x.axis(from));
  order.insert(order.begin() + x.axis(to), x.axis(from));
  return permute(x, order);
}

Tensor transposed(const Tensor& x) { return move_axis(x, -1, -2); }

Tensor pad(const Tensor& x, const Shape& pads, const Operand& fill) {
  if (pads.size() != 2 * x.shape.size()) refuse(x, "cannot be padded by", pads);
  Shape shape = x.shape;
  Shape corner(x.rank());
  Shape kept = x.shape;
  Shape added(pads.size());
  for (size_t i = 0; i < pads.size(); ++i) {
    shape[i / 2] += pads[i];
    added[i] = std::max<int64_t>(pads[i], 0);
    kept[i / 2] = std::max<int64_t>(kept[i / 2] + pads[i] - added[i], 0);
    if (i % 2 == 0) corner[i / 2] = added[i] - pads[i];
  }
  Builder& builder = *x.builder;
  const bool is_number = fill.tensor.builder == nullptr;
  if (element_count(kept) == 0)
    return expand(is_number ? builder.scalar(x.dtype, fill.number) : fill.tensor, shape);
  const auto with_zeros = [&](const Tensor& inner) {
    return builder.traced(inner.dtype, shape,
                          [&](Graph& graph) { return graph.pad(inner.node, added); });
  };
  Tensor inner = window(x, corner, kept);
  if (kept == shape) return inner;
  if (is_number && fill.number == 0) return with_zeros(inner);
  return where(with_zeros(builder.filled(DType::Bool, kept, 1)), with_zeros(inner), fill);
}

Tensor pad_axis(const Tensor& x, int64_t axis, int64_t before, int64_t after) {
  Shape pads(2 * x.rank());
  pads[2 * x.axis(axis)] = before;
  pads[2 * x.axis(axis) + 1] = after;
  return pad(x, pads);
}

Tensor window(const Tensor& x, const Shape& corner, const Shape& shape) {
  if (x.shape == shape) return x;
  return x.builder->traced(x.dtype, shape, [&](Graph& graph) {
    std::vector<NodeId> offsets;
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      if (corner[axis] < 0 || corner[axis] + shape[axis] > x.shape[axis])
        refuse(x, "is too small for a slice of", shape);
      offsets.push_back(graph.integer(corner[axis]));
    }
    return graph.window(x.node, offsets, shape);
  });
}

Tensor slice(const Tensor& x, int64_t axis, int64_t start, int64_t count, int64_t step) {
  axis = x.axis(axis);
  if (step == 1 || count <= 1) {
    return window(x, with_extent(Shape(x.rank()), axis, start), with_extent(x.shape, axis, count));
  }
  if (step < 0) return reversed(slice(x, axis, start + (count - 1) * step, count, -step), axis);
  // Whole runs of `step` elements must fit. They start early enough if they can, or else are
  // padded.
  const int64_t phase = std::clamp<int64_t>(start + count * step - x.shape[axis], 0, start);
  const int64_t first = start - phase;
  return every(pad_axis(x, axis, -first, first + count * step - x.shape[axis]), axis, step, phase);
}

Tensor pick(const Tensor& x, int64_t axis, int64_t position) {
  axis = x.axis(axis);
  return regroup(slice(x, axis, position, 1), axis, axis + 1, {});
}

Tensor stack(const Tensors& parts) {
  const Tensor& first = parts.at(0);
  std::vector<NodeId> nodes;
  for (const Tensor& part : parts) {
    if (part.dtype != first.dtype || part.shape != first.shape)
      throw BadOperands(fmt::format("{} and {} do not stack", type_of(first), type_of(part)));
    nodes.push_back(part.node);
  }
  if (parts.size() == 1) return unsqueeze(first, 0);
  return first.builder->traced(first.dtype, joined({{std::ssize(parts)}, first.shape}),
                               [&](Graph& graph) { return graph.stack(nodes); });
}

Tensor concat(const Tensors& parts, int64_t axis) {
  const Tensor& first = parts.at(0);
  axis = first.axis(axis);
  Shape shape = with_extent(first.shape, axis, 0);
  Tensors full;
  for (const Tensor& part : parts) {
    if (part.dtype != first.dtype ||
        part.shape != with_extent(first.shape, axis, part.extent(axis))) {
      throw BadOperands(
          fmt::format("{} and {} do not join along axis {}", type_of(first), type_of(part), axis));
    }
    shape[axis] += part.shape[axis];
    if (!part.empty()) full.push_back(part);
  }
  if (full.empty()) return reshape(first, shape);
  if (std::ranges::all_of(full, [&](const Tensor& part) { return part.shape == full[0].shape; }))
    return reshape(move_axis(stack(full), 0, axis), shape);
  if (shape.size() > 1 || shape[0] > kShortVector)
    return (full.size() <= kMostPaddedParts ? concat_by_pads : concat_in_memory)(full, axis, shape);
  Tensors elements;
  for (const Tensor& part : full) {
    for (int64_t i = 0; i < part.size(); ++i) elements.push_back(pick(part, 0, i));
  }
  return stack(elements);
}

Tensor at(const Tensor& x, const Tensors& coordinates) {
  if (coordinates.empty()) return x;
  std::vector<NodeId> indices;
  for (const Tensor& coordinate : coordinates) indices.push_back(coordinate.node);
  return x.builder->traced(x.dtype, {}, [&](Graph& graph) { return graph.index(x.node, indices); });
}

Tensor gather(const Tensor& x, int64_t axis, const Tensor& indices) {
  axis = x.axis(axis);
  const int64_t extent = x.shape[axis];
  if (indices.dtype != DType::I32 || (extent == 0 && !indices.empty()))
    throw BadOperands(fmt::format("{} cannot index {}", type_of(indices), type_of(x)));
  const Shape around{count_between(x, 0, axis), extent, count_between(x, axis + 1, x.rank())};
  const Tensor table = reshape(x, around);
  const Tensor rows = flatten(indices);
  const Tensor picked =
      x.builder->tabulate(x.dtype, with_extent(around, 1, rows.size()), [&](const Tensors& i) {
        return at(table, {i[0], at(rows, {i[1]}) % extent, i[2]});
      });
  return regroup(reshape(picked, with_extent(x.shape, axis, rows.size())), axis, axis + 1,
                 indices.shape);
}

int64_t Slide::places(int64_t extent) const {
  if (taps < 1 || stride < 1 || dilation < 1)
    throw BadOperands("a window's size, stride and dilation must be at least 1");
  const int64_t room = before + extent + after;
  if (room < span())
    throw BadOperands(fmt::format("a window of {} does not fit in an axis of {}", span(), room));
  return (room - span()) / stride + 1;
}

Tensor windows(const Tensor& x, const std::vector<Slide>& slides, const Operand& fill) {
  const int64_t count = std::ssize(slides);
  Shape pads(2 * x.rank());
  Shape places;
  for (int64_t i = 0; i < count; ++i) {
    const Slide& slide = slides[i];
    const int64_t axis = x.axis(i - count);
    places.push_back(slide.places(x.shape[axis]));
    const bool tiles = slide.taps == slide.stride && slide.dilation == 1;
    const int64_t reach = places[i] * slide.stride + (tiles ? 0 : slide.span() - 1);
    pads[2 * axis] = slide.before;
    pads[2 * axis + 1] = reach - slide.before - x.shape[axis];
  }
  // What lies past the last window is never read, so zeros will do if the slides ask for no fill.
  const bool fills = std::ranges::any_of(
      slides, [](const Slide& slide) { return slide.before > 0 || slide.after > 0; });
  Tensor taps = pad(x, pads, fills ? fill : Operand(0));
  for (int64_t i = count; i-- > 0;)
    taps = taps_along(taps, taps.axis(i - count), slides[i], places[i]);
  return taps;
}

}  // namespace uir::tensor
