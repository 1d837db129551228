// The kernels that the tiler looks for, and near misses of them: contractions, convolutions, row
// reductions and transposes, as tensor ops and as loops written by hand. The misses matter most. An
// operand that is also the output, or a subscript that is shifted, makes a reordering wrong.
#include <algorithm>

#include "dev/gen/maker.h"

namespace uir {
namespace {

// The interpreter must keep up.
constexpr int64_t kMostWork = 6000;

}  // namespace

Shape Maker::awkward_sizes(size_t count) {
  Shape sizes(count);
  int64_t room = random_.percent(85) ? kMostWork / 5 : kMostWork;
  for (int64_t& size : sizes) {
    size = random_.percent(25) ? random_.one_of({1, 4, 8, 16, 17, 31, 32, 33, 64})
                               : random_.between(2, random_.one_of({9, 20, 70}));
    if (size > room) size = random_.between((room + 1) / 2, room);
    room /= size;
  }
  return random_.shuffled(sizes);
}

// A tensor from memory, in any layout, and perhaps with some work to fuse.
NodeId Maker::input(DType dtype, const Shape& shape) {
  NodeId tensor = kNoNode;
  switch (random_.below(10)) {
    case 0:
    case 1: tensor = permuted(dtype, shape, 0); break;
    case 2: tensor = padded(dtype, shape, 0); break;
    case 3: tensor = windowed(dtype, shape, 0); break;
    default: tensor = load(dtype, shape);  // most draws
  }
  return random_.percent(20) ? unary(tensor) : tensor;
}

// `tensor` has `shape`, but for `axis`.
NodeId Maker::broadcast(NodeId tensor, size_t axis, const Shape& shape) {
  Shape thin = shape;
  thin[axis] = 1;
  return graph_.expand(reshaped(tensor, thin), shape);
}

NodeId Maker::epilogue(NodeId tensor) {
  const DType dtype = graph_[tensor].dtype;
  const Shape shape = shape_of(graph_[tensor]);
  while (random_.percent(40)) {
    if (random_.percent(40)) {
      tensor = unary(tensor);
    } else {
      tensor =
          combine(tensor, random_.percent(60) ? expanded(dtype, shape, 0) : input(dtype, shape));
    }
  }
  return tensor;
}

NodeId Maker::contraction(DType dtype) {
  const Shape sizes = awkward_sizes(random_.one_of({2, 3, 3, 3, 4}));
  if (sizes.size() == 3 && has(week::kMath) && random_.percent(50)) {
    const NodeId left = input(dtype, {sizes[0], sizes[1]});
    return matmul(left, input(dtype, {sizes[1], sizes[2]}));
  }
  const size_t summed = sizes.size() == 4 && random_.percent(40) ? 2 : 1;
  // Each factor lacks one axis, which is what makes it worth keeping in a register.
  const auto factor = [&](size_t lacks) {
    if (lacks < summed) return input(dtype, sizes);
    Shape own = sizes;
    own.erase(own.begin() + static_cast<int64_t>(lacks));
    return broadcast(input(dtype, own), lacks, sizes);
  };
  const NodeId left = factor(sizes.size() - 1);
  const NodeId right = factor(sizes.size() - 2);
  const NodeId terms =
      random_.percent(80) ? graph_.apply(Op::Mul, {left, right}) : combine(left, right);
  return graph_.reduce(terms, random_.percent(85) ? Op::Add : Op::Max, summed);
}

NodeId Maker::convolution(DType dtype) {
  const int64_t taps = random_.between(2, 3);
  const int64_t channels = random_.between(1, 3);
  const int64_t filters = random_.between(1, 9);
  const int64_t length = random_.between(1, 40);
  const int64_t margin = random_.below(2);
  const NodeId image = input(dtype, {channels, length + taps - 1 - margin});
  const NodeId framed = graph_.pad(image, Shape{0, 0, margin, 0});
  std::vector<NodeId> shifted;
  for (int64_t tap = 0; tap < taps; ++tap) {
    const std::vector offsets{graph_.integer(0), graph_.integer(tap)};
    shifted.push_back(graph_.window(framed, offsets, Shape{channels, length}));
  }
  const Shape all{taps, channels, filters, length};
  const NodeId patches = broadcast(graph_.stack(shifted), 2, all);
  const NodeId weights = broadcast(input(dtype, {taps, channels, filters}), 3, all);
  return graph_.reduce(graph_.apply(Op::Mul, {patches, weights}), Op::Add, 2);
}

// Softmax, layer norm and their kin: fold each row or column, and put the result back into it.
NodeId Maker::row_chain(NodeId matrix) {
  const Shape shape = shape_of(graph_[matrix]);
  const size_t usual_axis = random_.percent(80) ? 1 : 0;
  for (int64_t steps = random_.between(1, 3); steps > 0; --steps) {
    const size_t axis = random_.percent(90) ? usual_axis : 1 - usual_axis;
    NodeId terms = random_.percent(30) ? combine(matrix, matrix) : matrix;
    if (axis == 1) terms = graph_.permute(terms, Shape{1, 0});
    NodeId folded = graph_.reduce(terms, random_.one_of({Op::Add, Op::Add, Op::Max, Op::Mul}), 1);
    if (steps == 1 && random_.percent(25)) return folded;
    if (random_.percent(10)) store_tensor(folded);
    if (random_.percent(40)) folded = unary(folded);
    matrix = combine(matrix, broadcast(folded, axis, shape));
    if (random_.percent(40)) matrix = unary(matrix);
  }
  return matrix;
}

void Maker::add_tensor_kernel() {
  const DType dtype = random_.percent(85) ? DType::F32 : DType::I32;
  const int64_t choice = random_.below(100);
  NodeId result = kNoNode;
  if (choice < 40) {
    result = contraction(dtype);
  } else if (choice < 50) {
    result = convolution(dtype);
  } else {
    result = input(dtype, awkward_sizes(choice < 80 ? 2 : random_.between(1, 3)));
  }
  result = epilogue(result);
  if (graph_[result].shape.size() == 2 && random_.percent(choice < 50 ? 25 : 75)) {
    result = row_chain(result);
  }
  const Shape shape = shape_of(graph_[result]);
  if (shape.size() == 2 && has(week::kMath) && random_.percent(15)) {
    result = matmul(result, input(dtype, {shape[1], random_.between(1, 9)}));
  }
  if (graph_[result].shape.size() == 2 && random_.percent(15)) {
    result = graph_.permute(result, Shape{1, 0});
  }
  scope_.values.push_back(result);
  store_tensor(result);
}

// Often into memory that the tensor was read from.
void Maker::store_tensor(NodeId tensor) {
  const Shape flat{graph_[tensor].size()};
  const size_t memory = memory_for(graph_[tensor].dtype, flat[0], true);
  const NodeId place = place_in(memory, latest(memory), flat);
  write(memory, place, reshaped(tensor, flat));
}

// One element of a row-major array. Unless `is_plain`, a subscript may run backwards, rows may
// overlap, and the array may start anywhere.
NodeId Maker::element(size_t memory, const Subscripts& subscripts, bool is_plain) {
  NodeId offset = kNoNode;
  for (auto [subscript, extent] : subscripts) {
    if (!is_plain && random_.percent(20)) {
      const NodeId negated = apply_with(Op::Mul, subscript, Scalar::of(-1));
      subscript = graph_.apply(Op::Add, {negated, graph_.integer(extent - 1)});
    }
    if (!is_plain && random_.percent(20)) extent = random_.between(1, extent);
    if (offset != kNoNode) {
      const NodeId rows = graph_.apply(Op::Mul, {offset, graph_.integer(extent)});
      subscript = graph_.apply(Op::Add, {rows, subscript});
    }
    offset = subscript;
  }
  if (offset == kNoNode) offset = graph_.integer(0);
  const int64_t slack = graph_[memories_[memory].storage].size() - 1 - intervals_.of(offset).hi;
  if (!is_plain && slack > 0) {
    offset = graph_.apply(Op::Add, {offset, graph_.integer(random_.between(1, slack))});
  }
  return graph_.view(latest(memory), offset, {});
}

NodeId Maker::operand_over(DType dtype, Subscripts subscripts) {
  if (random_.percent(40)) subscripts = random_.shuffled(subscripts);
  if (subscripts.size() > 1 && random_.percent(12)) {
    // A sliding window.
    const Subscript tap = subscripts.back();
    subscripts.pop_back();
    Subscript& last = subscripts.back();
    last = {graph_.apply(Op::Add, {last.node, tap.node}), last.extent + tap.extent - 1};
  }
  int64_t size = 1;
  for (const Subscript& subscript : subscripts) size *= subscript.extent;
  const size_t memory =
      random_.percent(45) ? memory_for(dtype, size, false) : add_memory(dtype, size);
  const NodeId place = element(memory, subscripts, random_.percent(80));
  const NodeId loaded = graph_.make(Op::Load, dtype, {}, {{place}});
  return random_.percent(15) ? unary(loaded) : loaded;
}

// for each kept subscript: [start;] for each summed one: total = total + f(operands); [finish]
void Maker::add_loop_kernel() {
  const DType dtype = random_.percent(80) ? DType::F32 : DType::I32;
  Subscripts all;
  for (const int64_t size : awkward_sizes(random_.one_of({1, 2, 2, 3, 3, 3, 4}))) {
    const bool is_upcast = has(week::kAxes) && size <= kMaxUpcastTrips && random_.percent(8);
    all.push_back(
        {graph_.range(graph_.integer(size), is_upcast ? Axis::Upcast : Axis::Loop), size});
  }
  const size_t summed = std::min<size_t>(all.size(), random_.one_of({0, 1, 1, 1, 1, 2}));
  const Subscripts kept(all.begin(), all.end() - static_cast<int64_t>(summed));
  int64_t size = 1;
  for (const Subscript& subscript : kept) size *= subscript.extent;
  const size_t output =
      random_.percent(40) ? memory_for(dtype, size, true) : add_memory(dtype, size);
  const bool has_own_total = summed > 0 && random_.percent(40);
  const size_t total = has_own_total ? add_memory(dtype, 1, true) : output;
  const auto total_place = [&](bool is_plain) {
    return element(total, has_own_total ? Subscripts() : kept, is_plain);
  };

  std::vector<std::vector<NodeId>> opened;
  for (const Subscript& subscript : kept) opened.push_back(open_loop(subscript.node));
  if (summed > 0 && random_.percent(has_own_total ? 90 : 40)) {
    const bool is_loaded = has_own_total || random_.percent(40);
    const NodeId start = is_loaded ? operand_over(dtype, kept) : graph_.constant(literal(dtype));
    write(total, total_place(true), start);
  }
  for (size_t i = kept.size(); i < all.size(); ++i) opened.push_back(open_loop(all[i].node));

  const auto all_but = [&](size_t from_last) {
    Subscripts some = all;
    if (kept.size() > from_last && all.size() > 1 && random_.percent(85)) {
      some.erase(some.begin() + static_cast<int64_t>(kept.size() - 1 - from_last));
    }
    return some;
  };
  NodeId term = operand_over(dtype, all_but(1));
  if (random_.percent(85)) {
    const NodeId other = operand_over(dtype, all_but(0));
    term = random_.percent(70) ? graph_.apply(Op::Mul, {term, other}) : combine(term, other);
  }
  if (random_.percent(10)) term = combine(term, scalar(dtype, 2));
  const NodeId place = total_place(random_.percent(85));
  if (summed > 0 || random_.percent(30)) {
    const NodeId old = graph_.make(Op::Load, dtype, {}, {{place}});
    term = random_.percent(80) ? graph_.apply(Op::Add, {old, term}) : combine(old, term);
  }
  write(total, place, term);
  if (random_.percent(6)) add_store();

  for (; opened.size() > kept.size(); opened.pop_back()) close_loop(opened.back());
  if (has_own_total || (summed > 0 && random_.percent(30))) {
    NodeId result = graph_.make(Op::Load, dtype, {}, {{total_place(true)}});
    if (random_.percent(50)) result = combine(result, operand_over(dtype, kept));
    write(output, element(output, kept, true), result);
  }
  for (; !opened.empty(); opened.pop_back()) close_loop(opened.back());
}

}  // namespace uir
