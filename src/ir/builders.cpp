// The type that each op gives its result, as Graph's builders.
#include <array>

#include "ir/graph.h"

namespace uir {
namespace {

std::vector<NodeId> prepend(NodeId first, NodeIds rest) {
  std::vector<NodeId> all{first};
  all.insert(all.end(), rest.begin(), rest.end());
  return all;
}

}  // namespace

NodeId Graph::make(Op op, DType dtype, Dims shape, NodeIds operands, uint32_t attribute) {
  return add({op, dtype, attribute, operands, shape, origin_});
}

NodeId Graph::constant(Scalar value) {
  if (value.dtype == DType::I8) return convert(Op::Cast, integer(value.as_i32()), DType::I8);
  return add({Op::Const, value.dtype, value.bits, {}, {}, origin_.derived()});
}

NodeId Graph::integer(int64_t value) { return constant(Scalar::of(static_cast<int32_t>(value))); }

NodeId Graph::filled(Scalar value, Dims shape) {
  return shape.empty() ? constant(value) : expand(constant(value), shape);
}

NodeId Graph::apply(Op op, std::initializer_list<NodeId> operands) {
  const Node& like = at(std::data(operands)[op == Op::Where ? 1 : 0]);
  return make(op, op == Op::CmpLt ? DType::Bool : like.dtype, like.shape, operands);
}

NodeId Graph::convert(Op cast, NodeId value, DType dtype) {
  return make(cast, dtype, at(value).shape, {&value, 1});
}

NodeId Graph::stack(NodeIds elements) {
  const Node& first = at(elements.front());
  Shape shape{std::ssize(elements)};
  shape.insert(shape.end(), first.shape.begin(), first.shape.end());
  return make(Op::Stack, first.dtype, shape, elements);
}

NodeId Graph::index(NodeId value, NodeIds indices) {
  const Node& source = at(value);
  return make(Op::Index, source.dtype, source.shape.subspan(indices.size()),
              prepend(value, indices));
}

NodeId Graph::expand(NodeId value, Dims shape) {
  return make(Op::Expand, at(value).dtype, shape, {&value, 1});
}

NodeId Graph::reshape(NodeId value, Dims shape) {
  return make(Op::Reshape, at(value).dtype, shape, {&value, 1});
}

NodeId Graph::permute(NodeId value, Dims order) {
  const Node& source = at(value);
  Shape shape;
  for (int64_t axis : order) shape.push_back(source.shape[axis]);
  return make(Op::Permute, source.dtype, shape, {&value, 1}, intern(order));
}

NodeId Graph::pad(NodeId value, Dims pads) {
  const Node& source = at(value);
  Shape shape(source.shape.begin(), source.shape.end());
  for (size_t i = 0; i < pads.size(); ++i) shape[i / 2] += pads[i];
  return make(Op::Pad, source.dtype, shape, {&value, 1}, intern(pads));
}

NodeId Graph::window(NodeId value, NodeIds offsets, Dims shape) {
  return make(Op::Window, at(value).dtype, shape, prepend(value, offsets));
}

NodeId Graph::reduce(NodeId value, Op fold, size_t popped_axes) {
  const Node& source = at(value);
  return make(Op::Reduce, source.dtype, source.shape.subspan(popped_axes), {&value, 1},
              static_cast<uint32_t>(fold));
}

NodeId Graph::alloc(DType dtype, int64_t size) { return make(Op::Alloc, dtype, {&size, 1}, {}); }

NodeId Graph::view(NodeId memory, NodeId offset, Dims shape) {
  return make(Op::View, at(memory).dtype, shape, std::array{memory, offset});
}

NodeId Graph::range(NodeId trips, Axis axis) {
  return make(Op::Range, DType::I32, {}, {&trips, 1}, static_cast<uint32_t>(axis));
}

NodeId Graph::mma(NodeIds tiles, Dims row_strides) {
  return make(Op::Mma, DType::Void, {}, tiles, intern(row_strides));
}

}  // namespace uir
