// Reductions and products. The language folds leading axes, so the axes to fold are moved there.
// Every product, from a dot to a grouped convolution, is one `contract`: both operands are expanded
// to all the axes, multiplied and summed. The expanded values are never stored.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ir/tensor/builder.h"

namespace uir::tensor {
namespace {

// The most terms that are added in one chain. A product's is higher, since its blocks would each
// need a copy of the result.
constexpr int64_t kLongestSum = 2048;
constexpr int64_t kLongestProduct = 32768;
constexpr int64_t kBlocksInLongest = 8;

Shape from_front(const Tensor& x, Shape axes) {
  for (int64_t& axis : axes) axis = x.axis(axis);
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end()) throw BadOperands("an axis is named twice");
  return axes;
}

Shape without(Shape all, const Shape& some) {
  std::erase_if(all, [&](int64_t entry) { return std::ranges::count(some, entry) != 0; });
  return all;
}

Shape extents_of(const Tensor& x, Shape axes) {
  for (int64_t& axis : axes) axis = x.shape[axis];
  return axes;
}

Tensor sum_in_blocks(const Tensor& x, const Shape& signed_axes, int64_t longest) {
  const Shape axes = from_front(x, signed_axes);
  const Shape extents = extents_of(x, axes);
  if (x.dtype != DType::F32 || x.empty() || element_count(extents) <= longest)
    return reduce(x, Op::Add, axes);
  // One axis at a time, the longest first, which leaves the least to store.
  const int64_t axis = axes[std::ranges::max_element(extents) - extents.begin()];
  if (axes.size() > 1) {
    Shape rest = without(axes, {axis});
    for (int64_t& other : rest) other -= other > axis ? 1 : 0;
    return sum(sum_in_blocks(x, {axis}, longest), rest);
  }
  const int64_t block = longest / kBlocksInLongest;
  const int64_t blocks = extents[0] / block;
  const int64_t left_over = extents[0] % block;
  const Tensor whole = regroup(slice(x, axis, 0, blocks * block), axis, axis + 1, {blocks, block});
  Tensor total = sum(reduce(whole, Op::Add, {axis + 1}), {axis});
  if (left_over == 0) return total;
  return total + reduce(slice(x, axis, blocks * block, left_over), Op::Add, {axis});
}

// With an axis for each of `labels`, in that order. Those that x lacks have size 1.
Tensor aligned(const Labelled& x, const Shape& labels) {
  Shape order;
  Shape shape;
  for (const int64_t label : labels) {
    const int64_t axis = std::ranges::find(x.labels, label) - x.labels.begin();
    const bool has_label = axis < std::ssize(x.labels);
    if (has_label) order.push_back(axis);
    shape.push_back(has_label ? x.tensor.extent(axis) : 1);
  }
  return reshape(permute(x.tensor, order), shape);
}

}  // namespace

Tensor reduce(const Tensor& x, Op fold, const Shape& signed_axes) {
  const Shape axes = from_front(x, signed_axes);
  const Shape others = without(axes_from(0, x.rank()), axes);
  const Shape shape = extents_of(x, others);
  if (x.dtype == DType::Bool) return reduce(cast(x, DType::I32), fold, axes) > 0;
  if (x.empty())
    return x.builder->filled(x.dtype, shape, fold == Op::Max ? -HUGE_VAL : fold == Op::Mul);
  if (element_count(shape) == x.size()) return reshape(x, shape);
  const Tensor leading = permute(x, joined({axes, others}));
  return x.builder->traced(
      x.dtype, shape, [&](Graph& graph) { return graph.reduce(leading.node, fold, axes.size()); });
}

Tensor sum(const Tensor& x, const Shape& axes) { return sum_in_blocks(x, axes, kLongestSum); }

Tensor keep_axes(const Tensor& reduced, const Tensor& x, const Shape& axes) {
  Shape shape = x.shape;
  for (const int64_t axis : axes) shape[x.axis(axis)] = 1;
  return reshape(reduced, shape);
}

Tensor softmax(const Tensor& x, int64_t axis) {
  const Tensor powers = quick_exp(x - keep_axes(reduce(x, Op::Max, {axis}), x, {axis}));
  return powers / keep_axes(sum(powers, {axis}), x, {axis});
}

Tensor contract(const Labelled& x, const Labelled& y, const Shape& result_labels) {
  const Shape summed = without(joined({x.labels, without(y.labels, x.labels)}), result_labels);
  const Shape labels = joined({summed, result_labels});
  const Tensor left = aligned(x, labels);
  return sum_in_blocks(left * aligned(y, labels), axes_from(0, std::ssize(summed)),
                       kLongestProduct);
}

Tensor matmul(const Tensor& x, const Tensor& y) {
  if (x.rank() == 0 || y.rank() == 0 || x.extent(-1) != y.extent(y.rank() == 1 ? 0 : -2))
    throw BadOperands(fmt::format("{} cannot be multiplied by {}", type_of(x), type_of(y)));
  // Batch axes are labelled from the right, by negative numbers.
  const auto batch = [](int64_t rank) { return axes_from(2 - rank, 0); };
  const Shape rows(x.rank() > 1 ? 1 : 0, 0);
  const Shape columns(y.rank() > 1 ? 1 : 0, 1);
  const Shape terms{2};
  return contract({x, joined({batch(x.rank()), rows, terms})},
                  {y, joined({batch(y.rank()), terms, columns})},
                  joined({batch(std::max(x.rank(), y.rank())), rows, columns}));
}

Tensor convolve(const Tensor& x, const Tensor& filters, const std::vector<Slide>& slides,
                int64_t groups) {
  const int64_t count = std::ssize(slides);
  if (x.rank() != count + 2 || filters.rank() != x.rank() || groups < 1 ||
      x.shape[1] != filters.shape[1] * groups || filters.shape[0] % groups != 0) {
    throw BadOperands(fmt::format("{} cannot be convolved with {} in {} group{}", type_of(x),
                                  type_of(filters), groups, groups == 1 ? "" : "s"));
  }
  enum : int64_t { kImage, kGroup, kChannel, kFilter, kFirstTap };
  const Shape taps = axes_from(kFirstTap, kFirstTap + count);
  const Shape places = axes_from(kFirstTap + count, kFirstTap + 2 * count);
  const Tensor patches =
      regroup(windows(x, slides), count + 1, count + 2, {groups, filters.shape[1]});
  const Tensor grouped = regroup(filters, 0, 1, {groups, filters.shape[0] / groups});
  // The sum runs over the channels innermost, which is how the maps will lie in memory.
  const Tensor maps = contract({patches, joined({taps, {kImage, kGroup, kChannel}, places})},
                               {grouped, joined({{kGroup, kFilter, kChannel}, taps})},
                               joined({{kImage, kGroup, kFilter}, places}));
  return regroup(maps, 1, 3, {filters.shape[0]});
}

}  // namespace uir::tensor
