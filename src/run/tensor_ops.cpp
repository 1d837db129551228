#include "run/tensor_ops.h"

#include <algorithm>
#include <cmath>

namespace uir {
namespace {

// A movement op moves both factors of a product.
template <typename Change>
Value moved(Value value, Change change) {
  change(value.array);
  if (value.factor) change(*value.factor);
  return value;
}

int64_t distinct_count(Dims shape, std::span<const Strided> arrays) {
  return element_count(distinct_part(shape, arrays));
}

bool is_outer_product(Dims shape, std::span<const Strided> factors) {
  return distinct_count(shape, factors) >
         std::max(distinct_count(shape, factors.first(1)), distinct_count(shape, factors.last(1)));
}

// Where element number `visited` of the part `distinct` lies in the whole `shape`.
int64_t element_in_whole(Dims shape, Dims distinct, int64_t visited) {
  const Shape strides = row_major_strides(shape);
  int64_t element = 0;
  for (size_t axis = shape.size(); axis-- > 0; visited /= distinct[axis]) {
    element += visited % distinct[axis] * strides[axis];
  }
  return element;
}

// The language starts a fold from its first element. Starting from these gives the same bits.
Scalar identity(Op fold, DType dtype) {
  if (dtype == DType::F32) {
    return Scalar::of(fold == Op::Add ? -0.0F : fold == Op::Mul ? 1.0F : -INFINITY);
  }
  return Scalar::of(fold == Op::Add ? 0 : fold == Op::Mul ? 1 : INT32_MIN);
}

}  // namespace

bool numerically_equal(DType dtype, uint32_t a, uint32_t b) {
  if (a == b || dtype != DType::F32) return a == b;
  const auto x = std::bit_cast<float>(a);
  const auto y = std::bit_cast<float>(b);
  return x == y || (std::isnan(x) && std::isnan(y));
}

Strided TensorOps::zeros(Dims shape, Origin origin) {
  budget_.spend(element_count(shape));
  return {budget_.allocate(element_count(shape), origin), 0, repeating_strides(shape)};
}

Value TensorOps::filled(const Node& node, uint32_t bits) {
  Strided array = zeros(Shape(node.shape.size(), 1), node.origin);
  array.first() = bits;
  return {array};
}

Value TensorOps::from_bits(const Node& node, std::span<const uint32_t> bits) {
  Strided array = zeros(node.shape, node.origin);
  std::ranges::copy(bits, &array.first());
  return {array};
}

Tensor TensorOps::to_tensor(const Node& node, const Value& value) {
  const Strided dense = zeros(node.shape, node.origin);
  copy_elements(node.shape, dense, computed(node, value));
  return {node.dtype, Shape(node.shape.begin(), node.shape.end()),
          Bits(&dense.first(), &dense.first() + node.size())};
}

Strided TensorOps::computed(const Node& node, const Value& value) {
  if (!value.factor) return value.array;
  return apply(Op::Mul, node, node.dtype, {value.array, *value.factor});
}

Strided TensorOps::apply(Op op, const Node& result, DType operand_dtype,
                         std::vector<Strided> arrays) {
  const RowOp kernel = row_op(op, result.dtype, operand_dtype);
  const Shape distinct = distinct_part(result.shape, arrays);
  arrays.insert(arrays.begin(), zeros(distinct, result.origin));
  Rows rows(distinct, arrays);
  int64_t visited = 0;
  do {
    const int64_t good =
        kernel.on_rows(rows.length(), rows.of(0), rows.of(1), rows.of(2), rows.of(3));
    visited += good;
    if (good < rows.length()) {
      throw BadElement{element_in_whole(result.shape, distinct, visited),
                       {operand_dtype, rows.of(1)[good]},
                       {operand_dtype, rows.of(2)[good]}};
    }
  } while (rows.next());
  return arrays.front();
}

Value TensorOps::elementwise(const Node& node, std::span<const Value> operands) {
  std::vector<Strided> arrays;
  for (size_t i = 0; i < operands.size(); ++i) {
    arrays.push_back(computed(graph_[node.operands[i]], operands[i]));
  }
  if (node.op == Op::Mul && is_outer_product(node.shape, arrays)) return {arrays[0], arrays[1]};
  return {apply(node.op, node, operand(node).dtype, std::move(arrays))};
}

Value TensorOps::stack(const Node& node, std::span<const Value> operands) {
  const Strided result = zeros(node.shape, node.origin);
  Strided layer = result;
  layer.strides.erase(layer.strides.begin());
  for (const Value& value : operands) {
    copy_elements(operand(node).shape, layer, computed(operand(node), value));
    layer.offset += result.strides[0];
  }
  return {result};
}

Value TensorOps::expand(const Node& node, Value value) const {
  const Dims from = operand(node).shape;
  return moved(std::move(value), [&](Strided& array) {
    array.strides.resize(node.shape.size());
    for (size_t axis = 0; axis < from.size(); ++axis) {
      if (from[axis] == 1) array.strides[axis] = 0;
    }
  });
}

Value TensorOps::reshape(const Node& node, const Value& value) {
  const Dims from = operand(node).shape;
  bool in_place = true;
  Value reshaped = moved(value, [&](Strided& array) {
    std::optional<Shape> strides = reshaped_strides(from, array.strides, node.shape);
    in_place &= strides.has_value();
    if (strides) array.strides = std::move(*strides);
  });
  if (in_place) return reshaped;

  Strided dense = zeros(from, node.origin);
  copy_elements(from, dense, computed(operand(node), value));
  dense.strides = repeating_strides(node.shape);
  return {dense};
}

Value TensorOps::permute(const Node& node, Value value) const {
  return moved(std::move(value), [&](Strided& array) {
    Shape strides;
    for (int64_t axis : graph_.list(node)) strides.push_back(array.strides[axis]);
    array.strides = std::move(strides);
  });
}

Strided TensorOps::inside_of(const Node& pad_node, Strided whole) const {
  for (size_t axis = 0; axis < pad_node.shape.size(); ++axis) {
    whole.offset += graph_.list(pad_node)[2 * axis] * whole.strides[axis];
  }
  return whole;
}

Value TensorOps::pad(const Node& node, const Value& value) {
  const Strided result = zeros(node.shape, node.origin);
  copy_elements(operand(node).shape, inside_of(node, result), computed(operand(node), value));
  return {result};
}

Value TensorOps::add_pad(const Node& pad_node, const Value& sum, const Value& inside,
                         bool in_place) {
  const DType dtype = pad_node.dtype;
  if (!in_place) {
    const Strided total =
        apply(Op::Add, pad_node, dtype, {computed(pad_node, sum), pad(pad_node, inside).array});
    const std::span<const uint32_t> words(&total.first(), pad_node.size());
    const bool has_negative_zero =
        dtype == DType::F32 && std::ranges::count(words, Scalar::of(-0.0F).bits) != 0;
    return {.array = total, .ignores_zeros = !has_negative_zero};
  }
  const Node& source = operand(pad_node);
  const RowOp add = row_op(Op::Add, dtype, dtype);
  budget_.spend(source.size());
  Rows rows(source.shape, std::array{inside_of(pad_node, sum.array), computed(source, inside)});
  do {
    add.on_rows(rows.length(), rows.of(0), rows.of(0), rows.of(1), rows.of(1));
  } while (rows.next());
  return sum;
}

Value TensorOps::slice(const Node& node, Value value, Dims corner) {
  return moved(std::move(value), [&](Strided& array) {
    for (size_t axis = 0; axis < corner.size(); ++axis) {
      array.offset += corner[axis] * array.strides[axis];
    }
    array.strides.erase(array.strides.begin(), array.strides.end() - std::ssize(node.shape));
  });
}

// Seen with stride 0 on the popped axes, the result lines up with the operand. Folding each element
// into its place, in row-major order, is then the order that the language asks for.
Value TensorOps::reduce(const Node& node, const Value& value) {
  const Node& source = operand(node);
  budget_.spend(source.size());
  const Strided result = zeros(node.shape, node.origin);
  std::fill_n(&result.first(), node.size(), identity(node.fold(), node.dtype).bits);
  Strided totals = result;
  totals.strides.insert(totals.strides.begin(), source.shape.size() - node.shape.size(), 0);

  const RowOp fold = row_op(node.fold(), node.dtype, node.dtype);
  const RowOp multiply = row_op(Op::Mul, node.dtype, node.dtype);
  Rows rows(source.shape, std::array{totals, value.array, value.factor.value_or(value.array)});
  const Strided products = zeros(Shape{value.factor ? rows.length() : 1}, node.origin);
  do {
    Row terms = rows.of(1);
    if (value.factor) {
      terms = {&products.first(), 1};
      multiply.on_rows(rows.length(), terms, rows.of(1), rows.of(2), terms);
    }
    fold.on_rows(rows.length(), rows.of(0), rows.of(0), terms, terms);
  } while (rows.next());
  return {result};
}

std::optional<Difference> TensorOps::compare(const Node& assertion, const Value& a,
                                             const Value& b) {
  const Node& left = operand(assertion);
  const std::array arrays{computed(left, a), computed(left, b)};
  const Shape distinct = distinct_part(left.shape, arrays);
  const int64_t repeats = left.size() / element_count(distinct);
  budget_.spend(element_count(distinct));

  std::optional<Difference> difference;
  Rows rows(distinct, arrays);
  int64_t visited = 0;
  do {
    for (int64_t i = 0; i < rows.length(); ++i, ++visited) {
      const Scalar x{left.dtype, rows.of(0)[i]};
      const Scalar y{left.dtype, rows.of(1)[i]};
      if (numerically_equal(left.dtype, x.bits, y.bits)) continue;
      if (!difference) difference = {element_in_whole(left.shape, distinct, visited), 0, x, y};
      difference->count += repeats;
    }
  } while (rows.next());
  return difference;
}

}  // namespace uir
