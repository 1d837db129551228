// Strides and delayed products against the plain meaning of each op, one element at a time.
#include <algorithm>
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "ir/evaluate.h"
#include "run/interpreter.h"

namespace uir {
namespace {

Shape position_of(Dims shape, int64_t element) {
  Shape position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) {
    position[axis] = element % shape[axis];
  }
  return position;
}

// A random chain of ops, each of whose results is also worked out densely.
class Chain {
 public:
  explicit Chain(uint32_t seed) : random_(seed) {
    program_.out = input(random_shape());
    for (int step = 0; step < 7; ++step) program_.out = next(program_.out);
  }

  Tensor interpreted() const { return Interpreter(program_).out(inputs_); }
  const Tensor& expected() const { return dense_.at(program_.out); }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  Shape random_shape() {
    Shape shape(1 + below(3));
    for (int64_t& extent : shape) extent = 1 + below(4);
    return shape;
  }

  Scalar at(NodeId id, const Shape& position) const {
    const Shape strides = row_major_strides(graph_[id].shape);
    return dense_.at(id)[std::inner_product(position.begin(), position.end(), strides.begin(), 0L)];
  }

  template <typename Element>
  NodeId define(NodeId id, Element element_at) {
    const Dims shape = graph_[id].shape;
    Tensor tensor{DType::F32, Shape(shape.begin(), shape.end())};
    for (int64_t i = 0; i < graph_[id].size(); ++i) {
      tensor.bits.push_back(element_at(position_of(shape, i)).bits);
    }
    dense_[id] = tensor;
    return id;
  }

  NodeId input(const Shape& shape) {
    const auto slot = static_cast<uint32_t>(inputs_.params.size());
    const NodeId id = define(
        graph_.make(Op::Param, DType::F32, shape, {}, slot),
        [&](const Shape&) { return Scalar::of(static_cast<float>(below(41) - 20) * -0.1F); });
    inputs_.params[slot] = dense_[id];
    return id;
  }

  NodeId expand(NodeId x, const Shape& shape) {
    return define(graph_.expand(x, shape), [&](Shape position) {
      for (size_t k = 0; k < shape.size(); ++k) position[k] %= graph_[x].shape[k];
      return at(x, position);
    });
  }

  NodeId grow(NodeId x, Shape shape) {
    for (int64_t& extent : shape) extent = extent == 1 ? 1 + below(3) : extent;
    return expand(x, shape);
  }

  NodeId combine(NodeId x, const Shape& shape) {
    Shape thin = shape;
    for (int64_t& extent : thin) extent = below(2) == 0 ? 1 : extent;
    const NodeId y = expand(input(thin), shape);
    const Op op = below(3) == 0 ? Op::Add : Op::Mul;
    return define(graph_.apply(op, {x, y}),
                  [&](const Shape& p) { return *evaluate(op, DType::F32, at(x, p), at(y, p)); });
  }

  NodeId reshape(NodeId x) {
    Shape shape(1 + below(4), 1);
    for (int64_t rest = graph_[x].size(), factor = 2; rest > 1; ++factor) {
      for (; rest % factor == 0; rest /= factor) shape[below(std::ssize(shape))] *= factor;
    }
    size_t element = 0;
    const Tensor source = dense_.at(x);
    return define(graph_.reshape(x, shape), [&](const Shape&) { return source[element++]; });
  }

  NodeId permute(NodeId x) {
    Shape order(graph_[x].shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    return define(graph_.permute(x, order), [&](const Shape& position) {
      Shape from(order.size());
      for (size_t k = 0; k < order.size(); ++k) from[order[k]] = position[k];
      return at(x, from);
    });
  }

  NodeId pad(NodeId x, const Shape& shape) {
    Shape pads(2 * shape.size());
    for (int64_t& amount : pads) amount = below(3) / 2;
    return define(graph_.pad(x, pads), [&](Shape position) {
      for (size_t k = 0; k < shape.size(); ++k) {
        position[k] -= pads[2 * k];
        if (position[k] < 0 || position[k] >= shape[k]) return Scalar::of(0.0F);
      }
      return at(x, position);
    });
  }

  NodeId window(NodeId x, Shape shape) {
    Shape corner;
    std::vector<NodeId> offsets;
    for (int64_t& extent : shape) {
      corner.push_back(below(extent) / 2);
      offsets.push_back(graph_.integer(corner.back()));
      extent -= corner.back();
    }
    return define(graph_.window(x, offsets, shape), [&](Shape position) {
      for (size_t k = 0; k < corner.size(); ++k) position[k] += corner[k];
      return at(x, position);
    });
  }

  NodeId stack_and_index(NodeId x, const Shape& shape) {
    const std::array layers{combine(x, shape), x};
    const int64_t chosen = below(2);
    const std::array indices{graph_.integer(chosen)};
    return define(graph_.index(graph_.stack(layers), indices),
                  [&](const Shape& position) { return at(layers[chosen], position); });
  }

  NodeId reduce(NodeId x, const Shape& shape) {
    const Op fold = std::array{Op::Add, Op::Add, Op::Mul, Op::Max}[below(4)];
    const NodeId id = graph_.reduce(x, fold, 1 + below(std::ssize(shape)));
    const Tensor source = dense_.at(x);
    size_t first = 0;
    return define(id, [&](const Shape&) {
      Scalar total = source[first];
      const size_t stride = graph_[id].size();
      for (size_t i = first++ + stride; i < source.bits.size(); i += stride) {
        total = *evaluate(fold, DType::F32, total, source[i]);
      }
      return total;
    });
  }

  NodeId next(NodeId x) {
    const Shape shape = dense_.at(x).shape;
    switch (shape.empty() ? 0 : below(12)) {
      case 0:
      case 1: return reshape(x);
      case 2:
      case 3: return grow(x, shape);
      case 4: return permute(x);
      case 5: return pad(x, shape);
      case 6: return window(x, shape);
      case 7: return stack_and_index(x, shape);
      case 8: return reduce(x, shape);
      default: return combine(x, shape);
    }
  }

  std::mt19937 random_;
  Program program_;
  Graph& graph_ = program_.graph;
  RunInputs inputs_;
  std::map<NodeId, Tensor> dense_;
};

TEST(TensorOps, RandomChainsMatchTheirDenseMeaning) {
  for (uint32_t seed = 0; seed < 4000; ++seed) {
    const Chain chain(seed);
    ASSERT_EQ(to_text(chain.interpreted()), to_text(chain.expected())) << "seed " << seed;
  }
}

TEST(TensorOps, AProductIsComputedOnlyWhereItIsRead) {
  Program program;
  Graph& graph = program.graph;
  const Shape square{40'000, 40'000};
  const NodeId ramp = graph.make(Op::Param, DType::I32, Shape{40'000}, {});
  const NodeId column = graph.expand(graph.reshape(ramp, Shape{40'000, 1}), square);
  const NodeId table = graph.apply(Op::Mul, {column, graph.permute(column, Shape{1, 0})});
  program.out = graph.index(table, std::array{graph.integer(12), graph.integer(1001)});

  std::vector<int32_t> numbers(40'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const RunInputs inputs{.params = {{0, Tensor::of(numbers)}}, .max_steps = 100'000};
  EXPECT_THAT(Interpreter(program).out(inputs).integers(), testing::ElementsAre(12012));
}

TEST(Tensor, LongOnesAreAbridged) {
  Tensor tensor{DType::I32, {2, 8}, Bits(16)};
  std::iota(tensor.bits.begin(), tensor.bits.end(), 0);
  EXPECT_EQ(to_text(tensor, 16), "[[0 1 2 3 4 5 6 7] [8 9 10 11 12 13 14 15]]");
  EXPECT_EQ(to_text(tensor, 15), "[[0 1 2 ... 5 6 7] [8 9 10 ... 13 14 15]]");
  EXPECT_EQ(to_text(tensor, 6), "[[0 1 2 ... 5 6 7] ...]");
}

TEST(Tensor, UlpsCountAcrossZero) {
  EXPECT_EQ(ulps_between(1.0F, 1.0000001F), 1);
  EXPECT_EQ(ulps_between(-0.0F, 0.0F), 0);
  EXPECT_EQ(ulps_between(-1e-45F, 1e-45F), 2);
}

}  // namespace
}  // namespace uir
