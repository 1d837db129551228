#include "loops/rangeify/rangeify.h"

#include <gmock/gmock.h>

#include "ir/error.h"
#include "loops/nest/linearize.h"
#include "loops/simplify/simplify.h"
#include "unit/common/same_meaning.h"
#include "unit/common/tensors.h"

namespace uir {
namespace {

using testing::HasSubstr;
using testing::Not;
using Value = Tensors::Value;

std::string lowered(const std::string& source) {
  Nest nest = linearize(read_program(source));
  rangeify(nest);
  return text_of(nest);
}

// The loops, once they are seen to mean the same and to hold no tensor op.
std::string loops_of(const std::string& source) {
  std::string text = lowered(source);
  EXPECT_TRUE(same_meaning(source, text)) << text;
  for (const char* op : {"reduce", "expand", "reshape", "permute", "pad", "stage"})
    EXPECT_EQ(count_of(text, op), 0) << text;
  return text;
}

int divisions_in(const std::string& text) { return count_of(text, "div") + count_of(text, "mod"); }

TEST(Rangeify, AMatmulIsThreeLoopsWithNoDivision) {
  Tensors t;
  const Value a = t.input({3, 5});
  const std::string text = loops_of(t.output(matmul(a, t.input({5, 4}))));
  EXPECT_EQ(count_of(text, "range"), 3);
  EXPECT_EQ(count_of(text, "alloc"), 1);
  EXPECT_EQ(divisions_in(text), 0);
}

TEST(Rangeify, AMatmulMayHaveMoreProductsThanAnI32Counts) {
  Tensors t;
  const Value a = t.input({4096, 4096});
  const std::string text = lowered(t.output(matmul(a, a)));
  EXPECT_EQ(count_of(text, "range 4096"), 3);
  EXPECT_EQ(divisions_in(text), 0);
}

TEST(Rangeify, RefusesToStoreMoreThanAnI32Counts) {
  Tensors t;
  const Value huge = apply(Op::Stage, expand(t.input({1, 1}), {1 << 20, 1 << 20}));
  EXPECT_THROW(lowered(t.output(window(huge, {0, 0}, {1, 2}))), InvalidInput);
}

TEST(Rangeify, ElementwiseAndMovementOpsFuse) {
  Tensors t;
  const Value x = t.input({4, 6});
  const Value moved = pad(window(transposed(x * x), {1, 0}, {4, 4}), {1, 0, 0, 2});
  const std::string text = loops_of(t.output(-moved));
  EXPECT_EQ(count_of(text, "alloc"), 0);
  EXPECT_EQ(count_of(text, "store"), 1);
}

TEST(Rangeify, ReshapesWithNoCommonLoopsStillWork) {
  Tensors t;
  const Value twice = transposed(reshape(transposed(t.input({2, 3})), {2, 3}));
  EXPECT_GT(divisions_in(loops_of(t.output(twice))), 0);
}

TEST(Rangeify, AReduceUnderAnExpandRunsOnce) {
  Tensors t;
  const Value x = t.input({5, 7});
  const std::string text = loops_of(t.output(x + unsqueeze(sum(x, {1}), 1)));
  EXPECT_EQ(count_of(text, "alloc 5"), 1);
  EXPECT_EQ(count_of(text, "range"), 4);
}

TEST(Rangeify, StageIsObeyed) {
  Tensors t;
  EXPECT_EQ(count_of(loops_of(t.output(apply(Op::Stage, t.input({40})))), "alloc 40"), 1);
}

TEST(Rangeify, ADeepDiamondGrowsLinearly) {
  Tensors t(DType::I32);
  Value x = t.input({3, 3});
  for (int level = 0; level < 60; ++level) x = x + transposed(x);
  EXPECT_LT(count_of(loops_of(t.output(x)), "load"), 60 * 8);
}

TEST(Rangeify, AConstantOrAViewIsNeverStored) {
  Tensors t;
  const Value x = t.input({20, 40});
  const Value half = t.filled({1, 40}, 0.5);
  for (int64_t row = 0; row < 20; ++row) t.output(window(x, {row, 0}, {1, 40}) * half);
  EXPECT_EQ(count_of(loops_of(t.text()), "alloc"), 0);
}

TEST(Rangeify, AStoreCopiesItsOwnBufferOnlyIfElementsMove) {
  for (const bool moves : {false, true}) {
    Tensors t;
    const tensor::Memory memory = t.buffer({6, 6});
    const Value x = memory.load();
    memory.store(x + (moves ? transposed(x) : x));
    EXPECT_EQ(count_of(loops_of(t.text()), "alloc"), moves ? 1 : 0);
  }
}

TEST(Rangeify, ATemporaryIsFilledBeforeItsInputIsOverwritten) {
  Tensors t;
  const tensor::Memory memory = t.buffer({8, 8});
  const Value sums = expand(unsqueeze(sum(memory.load(), {1}), 1), {8, 8});
  memory.store(t.input({8, 8}));
  EXPECT_EQ(count_of(loops_of(t.output(sums)), "alloc 64"), 0);
}

TEST(Rangeify, TheTapsOfAConvolutionBecomeLoopsAlsoAfterSimplify) {
  Tensors t;
  const std::string source = t.output(t.convolved(t.input({2, 4, 5}), 3));
  for (const std::string& input : {source, print_program(simplify(read_program(source), {}))}) {
    const std::string text = loops_of(input);
    EXPECT_EQ(count_of(text, "alloc"), 2) << "only the padded input and the accumulator";
    EXPECT_EQ(divisions_in(text), 0);
  }
}

TEST(Rangeify, OutKeepsItsShape) {
  const std::string text = loops_of(R"(
    %x = param 0 dtype=i32 shape=[6]
    %m = reshape %x shape=[2 3]
    %out = permute %m order=[1 0])");
  EXPECT_THAT(text, HasSubstr("%out = stack"));
}

TEST(Rangeify, AProgramWithoutLoopsGetsNone) {
  EXPECT_EQ(count_of(loops_of(R"(
    %b = buffer 32 dtype=i32 slot=0
    %c = buffer 32 dtype=i32 slot=1
    %x = load %b
    %put = store %c %x
    %c1 = after %c %put)"),
                     "range"),
            0);
}

TEST(Rangeify, WeekOneOf10411IsUnrolled) {
  const std::string text = loops_of(R"(# uir 1 dialect=10-411 week=1 source="f"
    %p = param [] slot=0 dtype=i32 addrspace=ALU
    %sum = add [%p 2] [3 %p]
    %out = index %sum 1)");
  EXPECT_EQ(count_of(text, "add"), 2);
  EXPECT_THAT(text, Not(HasSubstr("range")));
}

}  // namespace
}  // namespace uir
