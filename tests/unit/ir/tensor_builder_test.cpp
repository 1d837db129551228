#include <gtest/gtest.h>

#include "ir/tensor/builder.h"
#include "lang/check/check.h"
#include "lang/text/print.h"
#include "run/interpreter.h"

namespace uir {
namespace {

using tensor::BadOperands;
using Integers = std::vector<int32_t>;
using Value = tensor::Tensor;

class TensorBuilder : public testing::Test {
 protected:
  // 0, 1, 2... in row-major order.
  Value counting(const Shape& shape) { return reshape(builder_.iota(element_count(shape)), shape); }

  // By way of the text, so that the checker has its say.
  Tensor result(const Value& x) {
    builder_.buffer(x.dtype, x.shape).store(x);
    return Interpreter(read_program(print_program(builder_.finish()))).final_buffers().back();
  }
  Integers integers(const Value& x) { return result(x).integers(); }

  tensor::Builder builder_{Dialect::Cmu10411};
};

TEST_F(TensorBuilder, BroadcastsFromTheRight) {
  EXPECT_EQ(integers(counting({2, 1}) * 10 + counting({3})), (Integers{0, 1, 2, 10, 11, 12}));
  EXPECT_THROW(counting({2}) + counting({3}), BadOperands);
  EXPECT_THROW(counting({2}) + cast(counting({2}), DType::F32), BadOperands);
}

TEST_F(TensorBuilder, SlicesWithEveryStartAndStep) {
  for (const int32_t extent : {7, 40}) {
    for (const int32_t step : {-3, -1, 1, 2, 5}) {
      for (const int32_t start : {0, 1, 4, extent - 1}) {
        Integers wanted;
        for (int32_t i = start; i >= 0 && i < extent; i += step) wanted.push_back(i);
        EXPECT_EQ(integers(slice(counting({extent}), 0, start, std::ssize(wanted), step)), wanted);
      }
    }
  }
}

TEST_F(TensorBuilder, JoinsAlongAnyAxis) {
  const Value square = counting({2, 2});
  EXPECT_EQ(integers(concat(tensor::Tensors{square, square + 4}, 1)),
            (Integers{0, 1, 4, 5, 2, 3, 6, 7}));
  EXPECT_EQ(integers(concat(tensor::Tensors{square, counting({2, 0}), counting({2, 1}) + 8}, -1)),
            (Integers{0, 1, 8, 2, 3, 9}));
  EXPECT_EQ(integers(concat(tensor::Tensors{counting({1, 2}) + 8, square}, 0)),
            (Integers{8, 9, 0, 1, 2, 3}));
}

TEST_F(TensorBuilder, SlidesWindowsOverPadding) {
  const Value taps = windows(
      counting({5}), {{.taps = 2, .stride = 3, .dilation = 2, .before = 1, .after = 3}}, -1);
  EXPECT_EQ(taps.shape, (Shape{2, 3}));
  EXPECT_EQ(integers(taps), (Integers{-1, 2, -1, 1, 4, -1}));
}

TEST_F(TensorBuilder, AGatheredIndexWraps) {
  EXPECT_EQ(integers(gather(counting({2, 3}), 1, counting({2}) * 8 - 1)), (Integers{2, 1, 5, 4}));
}

TEST_F(TensorBuilder, MultipliesBatchesAndVectors) {
  EXPECT_EQ(integers(matmul(counting({2, 1, 3}), counting({3, 2}))), (Integers{10, 13, 28, 40}));
  EXPECT_EQ(integers(matmul(counting({3}), counting({3}))), Integers{5});
  EXPECT_THROW(matmul(counting({2, 1}), counting({3, 2})), BadOperands);
}

TEST_F(TensorBuilder, AFoldOfNothingIsItsIdentity) {
  EXPECT_EQ(integers(reduce(counting({2, 0}), Op::Mul, {1})), (Integers{1, 1}));
  EXPECT_EQ(integers(reduce(counting({0}), Op::Max, {0})), Integers{INT32_MIN});
}

TEST_F(TensorBuilder, ALongSumStaysAccurate) {
  for (const Shape& shape : {Shape{1'000'003}, Shape{1000, 1000}}) {
    const Value tenths = builder_.filled(DType::F32, shape, 0.1);
    const float total = result(sum(tenths, tensor::axes_from(0, tenths.rank()))).floats()[0];
    EXPECT_NEAR(total / static_cast<double>(tenths.size()), 0.1, 3e-6);
  }
}

TEST_F(TensorBuilder, LoopsNestAndCarryMemory) {
  const tensor::Memory totals = builder_.alloc(DType::I32, {2});
  const tensor::Memory history = builder_.alloc(DType::I32, {3, 2});
  builder_.repeat({3}, [&](const tensor::Tensors& step) {
    builder_.repeat({2}, [&](const tensor::Tensors& i) {
      const Value total = totals.at(i) + (step[0] + i[0]);
      totals.put(i, total);
      history.put({step[0], i[0]}, total);
    });
  });
  EXPECT_EQ(integers(history.load()), (Integers{0, 1, 1, 3, 3, 6}));
}

TEST_F(TensorBuilder, RefusesShapesPastTheLimits) {
  EXPECT_THROW(builder_.filled(DType::F32, {1 << 30, 1 << 30}, 0), BadOperands);
  EXPECT_THROW(builder_.buffer(DType::F32, {1 << 16, 1 << 16}), BadOperands);
}

}  // namespace
}  // namespace uir
