#include <gtest/gtest.h>

#include "lang/check/check.h"
#include "run/interpreter.h"

namespace uir {
namespace {

TEST(Views, NestedOffsetsAdd) {
  const Program program = read_program(R"(
    %x = buffer 5 dtype=i32 slot=0 data=[10 11 12 13 14]
    %tail = shrink %x 2 shape=[3]
    %at = shrink %tail 1 shape=[]
    %out = load %at
  )");
  EXPECT_EQ(Interpreter(program).out().integers(), std::vector{13});
}

}  // namespace
}  // namespace uir
