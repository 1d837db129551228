// Writes tensor programs as a tensor library traces them, for the importer, benchmarks and tests.
//
//   Builder builder;
//   const Tensor x = builder.buffer(DType::F32, {8, 16}).load();
//   const Tensor w = builder.buffer(DType::F32, {16, 4}).load();
//   builder.buffer(DType::F32, {8, 4}).store(softmax(matmul(x, w) * 0.5, -1));
//   print_program(builder.finish());
//
// The language broadcasts nothing, reduces only leading axes and has no empty values. These
// functions follow NumPy instead, and spell each result in the way that rangeify turns into plain
// loops. An axis may be negative. Operands that do not fit together throw BadOperands.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "ir/program.h"

namespace uir::tensor {

class Builder;

struct BadOperands : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Tensor {
  Builder* builder = nullptr;
  NodeId node = kNoNode;  // also when there are no elements
  DType dtype = DType::Void;
  Shape shape;

  int64_t rank() const { return std::ssize(shape); }
  int64_t size() const { return element_count(shape); }
  bool empty() const { return node == kNoNode; }
  // The same axis, counted from the front.
  int64_t axis(int64_t signed_axis) const;
  int64_t extent(int64_t signed_axis) const { return shape[axis(signed_axis)]; }
};
using Tensors = std::vector<Tensor>;

// A tensor, or a number that takes the dtype of the tensor beside it.
struct Operand {
  Operand(Tensor value) : tensor(std::move(value)) {}
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Operand(Number value) : number(static_cast<double>(value)) {}

  Tensor tensor;  // has no builder if this is a number
  double number = 0;
};

// A buffer or an alloc, seen with a shape. Its builder knows which version is the latest.
struct Memory {
  Builder* builder = nullptr;
  NodeId storage = kNoNode;
  DType dtype = DType::Void;
  Shape shape;

  Tensor load() const;
  // Writes all of `value`, whatever its shape, from this row-major element on.
  void store(const Tensor& value, int64_t first = 0) const;
  // One element, by scalar coordinates that intervals must prove to be in range. A load runs on
  // every trip only if its coordinates, or all its direct users, depend on the loop's counter.
  Tensor at(const Tensors& coordinates) const;
  void put(const Tensors& coordinates, const Tensor& value) const;
};

class Builder {
 public:
  explicit Builder(Dialect dialect = Dialect::Classic) { program_.header.dialect = dialect; }
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Graph& graph() { return program_.graph; }
  Dialect dialect() const { return program_.header.dialect; }

  // In the next slot. Storage is never empty, so a shape with no elements gets one that is unused.
  Memory buffer(DType dtype, const Shape& shape);
  Memory alloc(DType dtype, const Shape& shape);
  Tensor scalar(DType dtype, double value);
  Tensor filled(DType dtype, const Shape& shape, double value);
  // 0, 1, ... count - 1.
  Tensor iota(int64_t count);

  // Nested loops around the `put`s of `body`, which gets their counters and works on scalars.
  void repeat(const Shape& trips, const std::function<void(const Tensors&)>& body);
  // The tensor that has `element` at each of its coordinates.
  Tensor tabulate(DType dtype, const Shape& shape,
                  const std::function<Tensor(const Tensors&)>& element);

  NodeId latest_version(NodeId storage) const;
  // The buffers, and all that their latest versions need.
  Program finish() const;

  // The tensor of the node that `make` adds, which is not called if the shape has no elements.
  Tensor traced(DType dtype, const Shape& shape, const std::function<NodeId(Graph&)>& make);

 private:
  friend Memory;
  struct Write {
    NodeId storage;
    NodeId version;  // the one before
    NodeId effect;
  };

  void record(const Write& write);

  Program program_;
  std::map<NodeId, NodeId> versions_;  // by storage, once it has been written
  std::vector<Write> writes_;          // in order; a finished loop has one for each storage
};

// For messages: f32[2 3].
std::string type_of(const Tensor& x);
// first, first + 1, ... end - 1.
Shape axes_from(int64_t first, int64_t end);
Shape joined(std::initializer_list<Shape> parts);

// Elementwise ops. Their operands broadcast, and share a dtype.

Tensor apply(Op op, const Tensor& x);
Tensor apply(Op op, const Operand& x, const Operand& y);
Tensor where(const Tensor& condition, const Operand& x, const Operand& y);
Tensor cast(const Tensor& x, DType dtype);
Tensor bitcast(const Tensor& x, DType dtype);
Tensor operator-(const Tensor& x);
Tensor operator+(const Operand& x, const Operand& y);
Tensor operator-(const Operand& x, const Operand& y);
Tensor operator*(const Operand& x, const Operand& y);
// For f32 this is the product with a reciprocal, which is all that the language has. Integers
// divide as their dialect does.
Tensor operator/(const Operand& x, const Operand& y);
Tensor operator%(const Operand& x, const Operand& y);
Tensor operator<(const Operand& x, const Operand& y);
Tensor operator>(const Operand& x, const Operand& y);
Tensor operator!(const Tensor& x);
Tensor operator&(const Tensor& x, const Tensor& y);
Tensor operator|(const Tensor& x, const Tensor& y);
Tensor maximum(const Operand& x, const Operand& y);
// The language's `exp`, whose error grows with |x|.
Tensor quick_exp(const Tensor& x);

// Movement.

Shape broadcast_shape(const Shape& a, const Shape& b);
Tensor expand(const Tensor& x, const Shape& shape);
Tensor reshape(const Tensor& x, const Shape& shape);
// Replaces the axes from `first` up to `end` by these.
Tensor regroup(const Tensor& x, int64_t first, int64_t end, const Shape& extents);
Tensor unsqueeze(const Tensor& x, int64_t axis);
Tensor flatten(const Tensor& x);
Tensor permute(const Tensor& x, const Shape& order);
Tensor move_axis(const Tensor& x, int64_t from, int64_t to);
// Swaps the last two axes.
Tensor transposed(const Tensor& x);
// `pads` has the amounts before and after each axis in turn. A negative one cuts elements off.
Tensor pad(const Tensor& x, const Shape& pads, const Operand& fill = 0);
Tensor pad_axis(const Tensor& x, int64_t axis, int64_t before, int64_t after);
Tensor window(const Tensor& x, const Shape& corner, const Shape& shape);
// `count` elements along an axis. The step may be negative.
Tensor slice(const Tensor& x, int64_t axis, int64_t start, int64_t count, int64_t step = 1);
// The slice at one position, without its axis.
Tensor pick(const Tensor& x, int64_t axis, int64_t position);
Tensor stack(const Tensors& parts);
Tensor concat(const Tensors& parts, int64_t axis);
// One element, by scalar coordinates that intervals must prove to be in range.
Tensor at(const Tensor& x, const Tensors& coordinates);
// Replaces an axis by the axes of `indices`. In 10-411 an index wraps, so -1 is the last.
Tensor gather(const Tensor& x, int64_t axis, const Tensor& indices);

// How a convolution's or a pool's window slides along one axis.
struct Slide {
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;  // padding
  int64_t after = 0;

  int64_t span() const { return (taps - 1) * dilation + 1; }
  // How many places the window takes along an axis of this extent.
  int64_t places(int64_t extent) const;
};
// There is a slide for each of the last axes. x[A... I J] gives [tap_i tap_j A... place_i place_j].
Tensor windows(const Tensor& x, const std::vector<Slide>& slides, const Operand& fill = 0);

// Reductions, which drop the axes that they fold.

// Op::Add, Op::Mul or Op::Max, strictly in order.
Tensor reduce(const Tensor& x, Op fold, const Shape& axes);
// A long sum is taken in blocks, so that its error does not grow with its length.
Tensor sum(const Tensor& x, const Shape& axes);
// `reduced`, with an axis of size 1 in the place of each that `x` lost.
Tensor keep_axes(const Tensor& reduced, const Tensor& x, const Shape& axes);
Tensor softmax(const Tensor& x, int64_t axis);

// A tensor with a name for each axis, as in Einstein's notation.
struct Labelled {
  Tensor tensor;
  Shape labels;
};
// The products of x and y, summed over the labels that the result lacks, in the order of x's.
Tensor contract(const Labelled& x, const Labelled& y, const Shape& result_labels);
Tensor matmul(const Tensor& x, const Tensor& y);
// x[N C ...] with filters[M C/groups ...] gives [N M ...].
Tensor convolve(const Tensor& x, const Tensor& filters, const std::vector<Slide>& slides,
                int64_t groups = 1);

}  // namespace uir::tensor
