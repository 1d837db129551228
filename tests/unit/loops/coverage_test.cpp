#include "loops/nest/coverage.h"

#include <gtest/gtest.h>

#include "loops/nest/builder.h"
#include "loops/nest/linear.h"
#include "loops/nest/overlap.h"

namespace uir {
namespace {

// A 5x7 matrix, filled in rectangles.
class Coverage : public testing::Test {
 protected:
  void fill(int64_t top, int64_t height, int64_t left, int64_t width) {
    Graph& graph = builder_.graph();
    builder_.loop(height, "i", [&](NodeId i) {
      builder_.loop(width, "j", [&](NodeId j) {
        const Linear at =
            linear_form(graph, i) * 7 + linear_form(graph, j) + Linear::of(top * 7 + left);
        builder_.write(matrix_, build(graph, at), i);
      });
    });
  }
  void fill_overlapping(int64_t blocks, int64_t size, int64_t slack, int64_t height) {
    Graph& graph = builder_.graph();
    builder_.loop(blocks, "block", [&](NodeId block) {
      const Linear top = Linear::atom(start_of(graph, {block, size, slack}));
      builder_.loop(height * 7, "i", [&](NodeId i) {
        builder_.write(matrix_, build(graph, top * 7 + Linear::atom(i)), i);
      });
    });
  }
  void read() { builder_.read(matrix_, builder_.graph().integer(0)); }

  bool is_filled() {
    const Block body = std::move(builder_).finish();
    std::vector<const Statement*> statements;
    for (const Statement& statement : body) statements.push_back(&statement);
    return fills_before_reading(nest_.program.graph, statements, matrix_);
  }

 private:
  Nest nest_;
  Builder builder_{nest_};
  NodeId matrix_ = builder_.alloc(DType::I32, 35, "matrix");
};

TEST_F(Coverage, TilesAndTheirEdgesAddUp) {
  fill(0, 4, 0, 4);
  fill(0, 4, 4, 3);
  fill(4, 1, 0, 7);
  read();
  EXPECT_TRUE(is_filled());
}

TEST_F(Coverage, OverlappingBlocksAddUp) {
  fill_overlapping(3, 2, 1, 2);
  EXPECT_TRUE(is_filled());
}

TEST_F(Coverage, AGapBetweenOverlappingBlocksIsSeen) {
  fill_overlapping(3, 2, 1, 1);
  fill(4, 1, 0, 7);
  EXPECT_FALSE(is_filled());
}

TEST_F(Coverage, AMissingColumnIsSeen) {
  fill(0, 5, 0, 3);
  fill(0, 5, 4, 3);
  EXPECT_FALSE(is_filled());
}

TEST_F(Coverage, AReadBeforeTheLastPartIsSeen) {
  fill(0, 4, 0, 7);
  read();
  fill(4, 1, 0, 7);
  EXPECT_FALSE(is_filled());
}

}  // namespace
}  // namespace uir
