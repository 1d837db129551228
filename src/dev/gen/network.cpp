// Every layer is smooth, and keeps its values near 1. The softmaxes are what is fragile: they give
// NaN unless each copy of a score that is computed twice is equal to the other.
#include "dev/gen/network.h"

#include <cmath>

#include "dev/equiv/sampler.h"
#include "ir/tensor/builder.h"

namespace uir {
namespace {

using namespace tensor;
using Matrix = tensor::Tensor;

class NetworkMaker {
 public:
  NetworkMaker(Random& random, Dialect dialect)
      : random_(random), sampler_(random.bits()), builder_(dialect) {}

  Program make(const Header& header) && {
    const Matrix first = input({random_.between(2, 20), width()});
    Matrix last = first;
    for (int64_t layers = random_.one_of({1, 1, 1, 2, 2, 3}); layers > 0; --layers)
      last = layer(last);
    const bool has_gradient = random_.percent(50);
    if (has_gradient) output(gradient(sum(last * input(last.shape), {0, 1}), first));
    if (!has_gradient || random_.percent(30)) output(last);
    return {.header = header, .graph = std::move(builder_.graph()), .buffers = buffers_};
  }

 private:
  int64_t width() {
    return random_.percent(40) ? random_.one_of({8, 16, 32}) : random_.between(2, 40);
  }

  Memory buffer(DType dtype, const Shape& shape, std::vector<uint32_t> data) {
    BufferInfo info{.slot = std::to_string(buffers_.size()), .data = std::move(data)};
    buffers_.push_back(builder_.graph().buffer(dtype, element_count(shape), std::move(info)));
    return {&builder_, buffers_.back(), dtype, shape};
  }

  Matrix input(const Shape& shape, DType dtype = DType::F32) {
    std::vector<uint32_t> data(element_count(shape));
    for (uint32_t& element : data) element = sampler_.draw(dtype, Style::Moderate).bits;
    return buffer(dtype, shape, std::move(data)).load();
  }

  void output(const Matrix& x) { buffer(DType::F32, x.shape, {}).store(x); }

  Matrix gradient(const Matrix& loss, const Matrix& x) {
    return builder_.traced(x.dtype, x.shape, [&](Graph& graph) {
      return graph.make(Op::Gradient, x.dtype, x.shape, {{loss.node, x.node}});
    });
  }

  Matrix layer(const Matrix& x) {
    const int64_t axis = random_.percent(75) ? 1 : 0;
    switch (random_.below(8)) {
      case 0: return dense(x, input({x.extent(1), width()}));
      case 1: return x / (quick_exp(-x) + 1);
      case 2: return normalized(x, axis);
      case 3: return matmul(masked_softmax(dense(x, transposed(x)), 1), x);
      default: return masked_softmax(x, axis);  // half of the draws
    }
  }

  static Matrix dense(const Matrix& x, const Matrix& weights) {
    return matmul(x, weights) * (1.0 / static_cast<double>(x.extent(1)));
  }

  static Matrix normalized(const Matrix& x, int64_t axis) {
    const auto mean = [&](const Matrix& y) {
      return keep_axes(sum(y, {axis}), y, {axis}) / y.extent(axis);
    };
    const Matrix centred = x - mean(x);
    return centred / apply(Op::Sqrt, mean(centred * centred) + 0.5);
  }

  // No scale is a power of two, whose products are exact.
  Matrix masked_softmax(Matrix x, int64_t axis) {
    const int64_t when_masked = random_.below(4);
    const bool is_masked_first = when_masked < 2;
    if (is_masked_first) x = masked(x, axis);
    x = x * random_.one_of({0.3, 0.7, 1 / std::sqrt(32.0)});
    if (random_.percent(is_masked_first ? 15 : 75)) x = x + input(x.shape);
    return softmax(when_masked == 2 ? masked(x, axis) : x, axis);
  }

  // A finite mask may hide a whole row, as padding does. It is so large that it absorbs any score.
  Matrix masked(const Matrix& x, int64_t axis) {
    Shape shape = x.shape;
    const double hidden = random_.one_of<double>({-1e12, -1e30, -1e30, -INFINITY});
    if (std::isfinite(hidden) && random_.percent(85))
      shape[random_.percent(80) ? axis : 1 - axis] = 1;
    const Matrix is_hidden = input(shape, DType::Bool);
    if (random_.percent(30)) return where(is_hidden, hidden, x);
    return x + where(is_hidden, hidden, builder_.scalar(DType::F32, 0));
  }

  Random& random_;
  Sampler sampler_;
  Builder builder_;
  std::vector<NodeId> buffers_;
};

}  // namespace

Program make_network(Random& random, const Header& header) {
  return NetworkMaker(random, header.dialect).make(header);
}

}  // namespace uir
