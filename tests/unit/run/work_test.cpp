#include "run/work.h"

#include <gtest/gtest.h>

#include "lang/check/check.h"

namespace uir {
namespace {

TEST(Work, AProductTakesTwoFlopsATermAndEachBufferOnce) {
  const std::optional<Work> work = work_of(read_program(R"(
    %a = buffer 6 dtype=f32 slot=0
    %c = buffer 4 dtype=f32 slot=1
    %flat = load %a
    %left = reshape %flat shape=[2 3]
    %right = reshape %flat shape=[3 2]
    %product = matmul %left %right
    %unused = exp %product
    %result = reshape %product shape=[4]
    %write = store %c %result
    %done = after %c %write)"));
  ASSERT_TRUE(work);
  EXPECT_EQ(work->flops, 2 * 2 * 3 * 2);
  EXPECT_EQ(work->bytes, 4 * (6 + 4));
}

TEST(Work, ALoopCountsOnlyIfItsTripsAreKnown) {
  const auto with_trips = [](const std::string& trips) {
    return work_of(read_program("%n = " + trips + R"(
      %m = buffer 100 dtype=f32 slot=0
      %i = range %n
      %cell = shrink %m 0 shape=[]
      %x = cast %i dtype=f32
      %square = mul %x %x
      %write = store %cell %square
      %loop = end %write %i
      %done = after %m %loop)"));
  };
  EXPECT_EQ(with_trips("const 7").value_or(Work{}).flops, 7);
  EXPECT_FALSE(with_trips("param 0 dtype=i32"));
}

}  // namespace
}  // namespace uir
