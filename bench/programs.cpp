// Writes each workload as .uir, the way that a tensor library would trace it.
#include <cmath>

#include "ir/tensor/builder.h"
#include "lang/text/print.h"
#include "workload.h"

namespace uir::bench {
namespace {

using tensor::Builder;
using tensor::Memory;
using tensor::Tensor;

// Slots are given in order, so each input is a statement of its own.
Tensor input(Builder& builder, const Shape& shape) {
  return builder.buffer(DType::F32, shape).load();
}

Tensor gemm(Builder& builder, Kind kind, int64_t m, int64_t k, int64_t n) {
  const auto matrix = [&](int64_t rows, int64_t columns, bool is_stored_transposed) {
    return is_stored_transposed ? transposed(input(builder, {columns, rows}))
                                : input(builder, {rows, columns});
  };
  const Tensor a = matrix(m, k, kind == Kind::GemmAt);
  return matmul(a, matrix(k, n, kind == Kind::GemmBt));
}

void gemm_loops(Builder& builder, int64_t m, int64_t k, int64_t n) {
  const Memory a = builder.buffer(DType::F32, {m, k});
  const Memory b = builder.buffer(DType::F32, {k, n});
  const Memory c = builder.buffer(DType::F32, {m, n});
  builder.repeat({m, n, k}, [&](const tensor::Tensors& i) {
    const Tensor left = a.at({i[0], i[2]});
    const Tensor product = left * b.at({i[2], i[1]});
    c.put({i[0], i[1]}, c.at({i[0], i[1]}) + product);
  });
}

Tensor linear(Builder& builder, int64_t m, int64_t k, int64_t n) {
  const Tensor product = gemm(builder, Kind::GemmBt, m, k, n);
  return maximum(product + input(builder, {n}), 0);
}

Tensor conv2d(Builder& builder, int64_t in, int64_t out, int64_t height, int64_t width) {
  const Tensor image = input(builder, {1, in, height, width});
  const tensor::Slide slide{.taps = 3, .before = 1, .after = 1};
  return convolve(image, input(builder, {out, in, 3, 3}), {slide, slide});
}

Tensor attention(Builder& builder, const Shape& shape) {
  const Tensor queries = input(builder, shape);
  const Tensor keys = input(builder, shape);
  const Tensor values = input(builder, shape);
  return matmul(softmax(matmul(queries, transposed(keys)) / std::sqrt(shape[2]), -1), values);
}

Tensor layernorm(Builder& builder, int64_t rows, int64_t columns) {
  const auto row_means = [&](const Tensor& x) { return keep_axes(sum(x, {1}), x, {1}) / columns; };
  const Tensor x = input(builder, {rows, columns});
  const Tensor centered = x - row_means(x);
  const Tensor deviation = apply(Op::Sqrt, row_means(centered * centered) + kLayernormEpsilon);
  const Tensor normal = centered / deviation;
  const Tensor scaled = normal * input(builder, {columns});
  return scaled + input(builder, {columns});
}

Tensor chain(Builder& builder, int64_t size) {
  const Tensor a = input(builder, {size});
  const Tensor b = input(builder, {size});
  return maximum(a * b + a, 0) * 0.5 + b;
}

Tensor result_of(Builder& builder, Kind kind, const Shape& sizes) {
  switch (kind) {
    case Kind::Linear: return linear(builder, sizes[0], sizes[1], sizes[2]);
    case Kind::Conv2d: return conv2d(builder, sizes[0], sizes[1], sizes[2], sizes[3]);
    case Kind::Attention: return attention(builder, sizes);
    case Kind::Matvec: return gemm(builder, Kind::Gemm, sizes[0], sizes[1], 1);
    case Kind::Softmax: return softmax(input(builder, sizes), -1);
    case Kind::Layernorm: return layernorm(builder, sizes[0], sizes[1]);
    case Kind::Transpose: return transposed(input(builder, sizes));
    case Kind::Chain: return chain(builder, sizes[0]);
    default: return gemm(builder, kind, sizes[0], sizes[1], sizes[2]);
  }
}

}  // namespace

std::string program_for(const Workload& workload) {
  Builder builder(workload.in_10_411 ? Dialect::Cmu10411 : Dialect::Classic);
  const Shape& sizes = workload.sizes;
  if (workload.kind == Kind::GemmLoops) {
    gemm_loops(builder, sizes[0], sizes[1], sizes[2]);
  } else {
    const Tensor result = result_of(builder, workload.kind, sizes);
    builder.buffer(DType::F32, result.shape).store(result);
  }
  Program program = builder.finish();
  program.header.path = workload.name + ".uir";
  return print_program(program);
}

}  // namespace uir::bench
