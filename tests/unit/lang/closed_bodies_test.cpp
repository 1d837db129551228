#include <gtest/gtest.h>

#include "lang/check/check.h"

namespace uir {
namespace {

TEST(ClosedBodies, ABodysParamsAreNotItsCallers) {
  EXPECT_NO_THROW(read_program(R"(
    %second = param 1 dtype=i32
    %inner = call %second 1 2
    %outer = call %inner
  )"));
}

}  // namespace
}  // namespace uir
