// Programs that meet each chooser, at sizes that leave edges, and the ways to judge their loops.
#pragma once

#include <functional>

#include <gmock/gmock.h>

#include "driver/render.h"
#include "loops/nest/linearize.h"
#include "run/native/loaded_kernel.h"
#include "run/native/native_run.h"
#include "support/random.h"
#include "unit/common/same_meaning.h"
#include "unit/common/tensors.h"

namespace uir {

using Value = Tensors::Value;

// for i, k, j: C[i][j] += A[i][k] * B[k][j], after a loop over j that clears the row.
constexpr const char* kClearThenAdd = R"(
  %A = buffer 91 dtype=f32 slot=0
  %B = buffer 481 dtype=f32 slot=1
  %C = buffer 259 dtype=f32 slot=2
  %i = range 7
  %row = mul %i 37
  %z = range 37
  %z_off = add %row %z
  %z_at = shrink %C %z_off shape=[]
  %clear = store %z_at 0.0
  %cleared = end %clear %z
  %C1 = after %C %cleared
  %k = range 13
  %j = range 37
  %a_row = mul %i 13
  %a_off = add %a_row %k
  %a_at = shrink %A %a_off shape=[]
  %a = load %a_at
  %b_row = mul %k 37
  %b_off = add %b_row %j
  %b_at = shrink %B %b_off shape=[]
  %b = load %b_at
  %c_off = add %row %j
  %c_at = shrink %C1 %c_off shape=[]
  %old = load %c_at
  %term = mul %a %b
  %new = add %old %term
  %put = store %c_at %new
  %j_end = end %put %j
  %k_end = end %j_end %k
  %i_end = end %k_end %i
  %C2 = after %C %i_end)";

// Marks one buffer as constant, and gives it data.
inline std::string with_constant(std::string source, int slot) {
  const size_t end = source.find('\n', source.find(" slot=" + std::to_string(slot)));
  const size_t start = source.rfind('\n', end - 1) + 1;
  const int size = std::stoi(source.substr(source.find("= buffer ", start) + 9));
  std::string data = " data=[";
  for (int i = 0; i < size; ++i)
    data += std::to_string(((i % 97) * (i % 97) % 97 - 48) * 0.11) + " ";
  source.insert(end, data + "]");
  return source.insert(start, "# buffer: constant\n");
}

struct Case {
  const char* name;
  const char* decision;  // what --explain must say
  std::function<Value(Tensors&)> result;
  DType dtype = DType::F32;
  bool has_weights = false;

  std::string source() const {
    Tensors t(dtype);
    if (!result) return kClearThenAdd;
    return has_weights ? with_constant(t.output(result(t)), 1) : t.output(result(t));
  }
};

inline Value product(Tensors& t, const Shape& left, const Shape& right) {
  const Value a = t.input(left);
  return matmul(a, t.input(right));
}

inline Value attention(Tensors& t) {
  const Value weights = softmax(product(t, {91, 3}, {3, 21}), -1);
  return matmul(weights, t.input({21, 5}));
}

inline std::vector<Case> cases() {
  return {
      {"Matmul", "is a contraction",
       [](Tensors& t) {
         return product(t, {13, 9}, {9, 149});
       }},
      {"IntegerMatmul", "is a contraction",
       [](Tensors& t) {
         return product(t, {5, 3}, {3, 19});
       },
       DType::I32},
      {"LongFold", "with the fold in blocks",
       [](Tensors& t) {
         return product(t, {37, 75}, {75, 17});
       }},
      {"TransposedOperandsAndEpilogue", "is a contraction",
       [](Tensors& t) {
         const Value a = transposed(t.input({19, 8}));
         return maximum(matmul(a, transposed(t.input({131, 19}))), 0);
       }},
      {"StagedOperand", "with the row operand staged",
       [](Tensors& t) {
         const Value a = transposed(t.input({17, 19}));
         return matmul(a, t.input({17, 389}));
       }},
      {"ScatteredResult", "is a contraction",
       [](Tensors& t) {
         return transposed(product(t, {3, 5}, {5, 32}));
       }},
      {"HandWritten", "is a contraction", nullptr},
      {"Convolution", "is a contraction",
       [](Tensors& t) {
         return t.convolved(t.input({2, 3, 18}), 7);
       }},
      {"Transpose", "is transposed in squares",
       [](Tensors& t) {
         return transposed(t.input({35, 19}));
       }},
      {"IntegerTranspose", "is transposed in squares",
       [](Tensors& t) {
         const Value x = t.input({17, 17});
         return x + transposed(x);
       },
       DType::I32},
      {"ColumnSums", "columns at a time",
       [](Tensors& t) {
         return sum(t.input({41, 37}), {0});
       }},
      {"RowSums", "each keeps its order",
       [](Tensors& t) {
         return sum(t.input({27, 35}), {1});
       }},
      {"RowMaxima", "each in interleaved parts",
       [](Tensors& t) {
         return reduce(t.input({19, 37}), Op::Max, {1});
       }},
      {"IntegerSum", "is folded in interleaved parts",
       [](Tensors& t) { return sum(t.input({157}), {0}); }, DType::I32},
      {"Math", "is elementwise",
       [](Tensors& t) { return apply(Op::Sin, apply(Op::Sqrt, t.input({83}))); }},
      {"Softmax", "kernels are fused",
       [](Tensors& t) {
         return softmax(t.input({35, 43}), -1);
       }},
      {"Attention", "kernels are fused", attention},
      {"Weights", "packed at compile time",
       [](Tensors& t) {
         return product(t, {13, 9}, {9, 149});
       },
       DType::F32, true},
      {"WeightsForOneRow", "packed at compile time",
       [](Tensors& t) {
         return product(t, {1, 7}, {7, 211});
       },
       DType::F32, true},
      {"ConvolutionLayer", "packed at compile time",
       [](Tensors& t) {
         return t.convolved(t.input({2, 5, 7}), 19);
       },
       DType::F32, true},
      {"StridedPool", "columns at a time",
       [](Tensors& t) {
         const tensor::Slide slide{.taps = 3, .stride = 2};
         return reduce(windows(t.input({7, 43}), {slide, slide}), Op::Max, {0, 1});
       }},
      {"ShortRows", "columns at a time",
       [](Tensors& t) {
         const tensor::Slide slide{.taps = 3};
         return sum(windows(t.input({2, 7, 9}), {slide, slide}), {0, 1});
       }},
  };
}

// A product, a convolution or a softmax of any small size, perhaps in place.
inline std::string small_program(uint64_t seed) {
  Random random(seed);
  Tensors t(random.percent(80) ? DType::F32 : DType::I32);
  const Shape size{random.between(2, 19), random.between(2, 19), random.between(2, 19)};
  Value x = t.input({size[0], size[1]});
  switch (random.below(6)) {
    case 0: x = t.convolved(t.input({2, 1 + size[0] / 4, 1 + size[1] / 2}), 3); break;
    case 1: x = transposed(x) + t.input({size[1], size[0]}); break;
    case 2:
      x = reduce(x, random.one_of({Op::Max, Op::Add}),
                 random.one_of({Shape{0}, Shape{1}, Shape{0, 1}}));
      break;
    case 3: x = x.dtype == DType::F32 ? softmax(x, -1) : x * x; break;
    default: x = maximum(matmul(x, t.input({size[1], size[2]})), 0);
  }
  if (x.rank() == 2 && x.dtype == DType::F32 && random.percent(30)) x = softmax(x, -1);
  if (random.percent(70))
    return x.dtype == DType::F32 && random.percent(30) ? with_constant(t.output(x), 0)
                                                       : t.output(x);
  const tensor::Memory sums = t.buffer(x.shape);
  sums.store(sums.load() + x);
  return t.text();
}

inline testing::AssertionResult c_agrees(const std::string& source, const std::string& code) {
  const Program program = read_program(source);
  const LoadedKernel kernel(code, program.parameters().size());
  return agree({program, program, {.trials = 4}, [&](const RunInputs& inputs) {
                  return final_buffers(kernel, program, inputs);
                }});
}

}  // namespace uir
