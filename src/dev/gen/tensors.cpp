// The ops that change a shape, each run backwards: from the shape that is wanted to one that its
// operand could have.
#include <algorithm>
#include <numeric>
#include <utility>

#include "dev/gen/maker.h"

namespace uir {
namespace {

constexpr int64_t kMostElements = 200;

}  // namespace

Shape Maker::any_shape() {
  Shape shape(has(week::kMovement) ? random_.one_of({1, 1, 2, 2, 2, 3, 4}) : 1);
  const int64_t longest = shape.size() == 1 ? random_.one_of({4, 9, 40}) : 12 / std::ssize(shape);
  for (int64_t& extent : shape) extent = random_.between(1, longest);
  return shape;
}

Shape Maker::factors_of(int64_t count) {
  Shape shape;
  for (int64_t more = random_.below(3); more > 0; --more) {
    shape.push_back(std::gcd(count, random_.one_of<int64_t>({2, 3, 4, 5, 6, 12})));
    count /= shape.back();
  }
  shape.push_back(count);
  return random_.shuffled(shape);
}

NodeId Maker::reshaping(DType dtype, const Shape& shape, int depth) {
  using enum Op;
  if (element_count(shape) > kMostElements) return leaf(dtype, shape);
  const bool is_for_simplify = !scope_.has_memory && !scope_.values.empty() && shape.empty();
  std::vector<Op> ops{Index};
  if (!shape.empty()) ops.push_back(Stack);
  if (has(week::kVectors) && !is_for_simplify)
    ops.insert(ops.end(), {Reduce, Reduce, Expand, Stage});
  if (has(week::kMovement) && !is_for_simplify) {
    ops.insert(ops.end(), {Reshape, Permute, Pad, Window});
    if (!shape.empty()) ops.insert(ops.end(), {Reshape, Permute, Pad, Window});
  }
  if (has(week::kMath) && dtype != DType::Bool && shape.size() == 2) ops.push_back(Matmul);
  if (has(week::kMath) && dtype == DType::F32 && scope_.has_memory) ops.push_back(Gradient);

  switch (random_.one_of(ops)) {
    case Stack: return stacked(dtype, shape, depth);
    case Reduce: return reduced(dtype, shape, depth);
    case Expand: return expanded(dtype, shape, depth);
    case Stage: return graph_.apply(Stage, {outside_value(dtype, shape, depth)});
    case Reshape:
      return graph_.reshape(outside_value(dtype, factors_of(element_count(shape)), depth), shape);
    case Permute: return permuted(dtype, shape, depth);
    case Pad: return padded(dtype, shape, depth);
    case Window: return windowed(dtype, shape, depth);
    case Gradient: return gradient(shape, depth);
    case Matmul: {
      const int64_t inner = random_.between(1, 5);
      const NodeId left = outside_value(dtype, {shape[0], inner}, depth);
      return matmul(left, outside_value(dtype, {inner, shape[1]}, depth - 1));
    }
    default: return indexed(dtype, shape, depth);  // Index, the last of `ops`
  }
}

NodeId Maker::stacked(DType dtype, const Shape& shape, int depth) {
  const Shape each(shape.begin() + 1, shape.end());
  std::vector<NodeId> elements;
  while (std::ssize(elements) < shape[0]) {
    elements.push_back(elements.size() < 4 ? value(dtype, each, depth - 1)
                                           : random_.one_of(elements));
  }
  return graph_.stack(elements);
}

NodeId Maker::indexed(DType dtype, const Shape& shape, int depth) {
  if (!has_floats() && !shape.empty()) return stacked(dtype, shape, depth);
  Shape whole = shape;
  do whole.insert(whole.begin(), random_.between(1, 4));
  while (has_floats() && whole.size() < 3 && random_.percent(20));
  const bool is_plain = !scope_.has_memory && random_.percent(70);
  const NodeId source = is_plain ? stacked(dtype, whole, depth + 1) : value(dtype, whole, depth);
  std::vector<NodeId> indices;
  while (indices.size() < whole.size() - shape.size()) {
    indices.push_back(below(whole[indices.size()], 1));
  }
  return graph_.index(source, indices);
}

NodeId Maker::expanded(DType dtype, const Shape& shape, int depth) {
  if (shape.empty()) return leaf(dtype, shape);
  Shape smaller = random_.percent(25) ? Shape() : shape;
  for (int64_t& extent : smaller) extent = random_.percent(50) ? 1 : extent;
  return graph_.expand(outside_value(dtype, smaller, depth), shape);
}

NodeId Maker::reduced(DType dtype, const Shape& shape, int depth) {
  if (dtype == DType::Bool) return leaf(dtype, shape);
  Shape whole = shape;
  do whole.insert(whole.begin(), random_.between(1, shape.empty() ? 9 : 4));
  while (whole.size() < 4 && random_.percent(25));
  Op fold = random_.one_of({Op::Add, Op::Add, Op::Max, Op::Mul});
  if (fold == Op::Mul && scope_.variable != kNoNode) fold = Op::Add;
  return graph_.reduce(outside_value(dtype, whole, depth), fold, whole.size() - shape.size());
}

NodeId Maker::permuted(DType dtype, const Shape& shape, int depth) {
  Shape order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  order = random_.shuffled(order);
  Shape source(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) source[order[axis]] = shape[axis];
  return graph_.permute(outside_value(dtype, source, depth), order);
}

NodeId Maker::padded(DType dtype, const Shape& shape, int depth) {
  Shape source = shape;
  Shape pads;
  for (int64_t& extent : source) {
    for (int side = 0; side < 2; ++side) {
      pads.push_back(random_.below(std::min<int64_t>(extent, 3)));
      extent -= pads.back();
    }
  }
  return graph_.pad(outside_value(dtype, source, depth), pads);
}

NodeId Maker::windowed(DType dtype, const Shape& shape, int depth) {
  // Only classic lets a window slide with a counter.
  const bool was_outside = std::exchange(scope_.is_outside, scope_.is_outside || !is_classic());
  Shape source = shape;
  std::vector<NodeId> offsets;
  for (int64_t& extent : source) {
    const int64_t extra = random_.below(4);
    offsets.push_back(below(extra + 1, 1));
    extent += extra;
  }
  const NodeId window = graph_.window(value(dtype, source, depth), offsets, shape);
  scope_.is_outside = was_outside;
  return window;
}

NodeId Maker::matmul(NodeId left, NodeId right) {
  const Shape shape{graph_[left].shape[0], graph_[right].shape[1]};
  return graph_.make(Op::Matmul, graph_[left].dtype, shape, {{left, right}});
}

// A gradient within the loss makes one of second order.
NodeId Maker::gradient(const Shape& shape, int depth) {
  const bool was_outside = std::exchange(scope_.is_outside, true);
  const NodeId outer = scope_.variable;
  const NodeId variable = outer == kNoNode ? load(DType::F32, shape) : outer;
  scope_.variable = variable;
  const Shape terms = any_shape();
  const NodeId loss = graph_.reduce(value(DType::F32, terms, depth + 1), Op::Add, terms.size());
  scope_.variable = outer;
  scope_.is_outside = was_outside;
  const Dims own_shape = graph_[variable].shape;
  return fitted(graph_.make(Op::Gradient, DType::F32, own_shape, {{loss, variable}}), shape);
}

// The same elements, as far as they go, cut off or padded to fill `shape`.
NodeId Maker::fitted(NodeId tensor, const Shape& shape) {
  const int64_t has = graph_[tensor].size();
  const int64_t needs = element_count(shape);
  if (has == needs) return reshaped(tensor, shape);
  if (graph_[tensor].is_scalar()) return graph_.expand(tensor, shape);
  const NodeId flat = reshaped(tensor, {has});
  const int64_t before = random_.between(0, std::abs(has - needs));
  return reshaped(has > needs ? graph_.window(flat, {{graph_.integer(before)}}, Shape{needs})
                              : graph_.pad(flat, Shape{before, needs - has - before}),
                  shape);
}

NodeId Maker::reshaped(NodeId tensor, const Shape& shape) {
  return same_shape(graph_[tensor].shape, shape) ? tensor : graph_.reshape(tensor, shape);
}

}  // namespace uir
