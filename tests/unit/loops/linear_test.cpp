// The normal form of index arithmetic, checked on every small expression.
#include "loops/nest/linear.h"

#include <array>

#include <gtest/gtest.h>

#include "ir/evaluate.h"

namespace uir {
namespace {

// Each node's value, or none where it is a runtime error.
std::vector<std::optional<Scalar>> values_at(const Graph& graph, std::array<int32_t, 2> params) {
  std::vector<std::optional<Scalar>> values;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::Const || node.op == Op::Param) {
      values.emplace_back(node.op == Op::Const ? node.value() : Scalar::of(params[node.attribute]));
      continue;
    }
    const std::optional<Scalar> a = values[node.operands[0]];
    const std::optional<Scalar> b = values[node.operands[1]];
    values.push_back(a && b ? evaluate(node.op, DType::I32, *a, *b) : std::nullopt);
  }
  return values;
}

TEST(Linear, EqualsEveryExpressionOfTwoLevels) {
  Graph graph;
  for (uint32_t slot : {0, 1}) graph.make(Op::Param, DType::I32, {}, {}, slot);
  for (int64_t value : {-1, 3, 31, INT32_MIN}) graph.integer(value);
  for (int level = 0; level < 2; ++level) {
    const NodeId operands = graph.size();
    for (NodeId a = 0; a < operands; ++a) {
      for (NodeId b = 0; b < operands; ++b) {
        for (Op op : {Op::Add, Op::Mul, Op::Shl, Op::MaskedShl}) graph.apply(op, {a, b});
      }
    }
  }
  std::vector<NodeId> rebuilt;
  for (NodeId id = 0, count = graph.size(); id < count; ++id) {
    rebuilt.push_back(build(graph, linear_form(graph, id)));
  }
  for (int32_t x : {0, 1, -7, INT32_MAX, INT32_MIN}) {
    for (int32_t y : {0, 5, -1, 123456789}) {
      const std::vector<std::optional<Scalar>> values = values_at(graph, {x, y});
      for (NodeId id = 0; id < rebuilt.size(); ++id) {
        if (values[id] && values[id] != values[rebuilt[id]])
          FAIL() << "node " << id << " at " << x << ", " << y;
      }
    }
  }
}

TEST(Linear, ArithmeticCancelsAndWrapsOnceBuilt) {
  Graph graph;
  const Linear x = Linear::atom(graph.range(graph.integer(4)));
  const Linear y = Linear::atom(graph.range(graph.integer(8)));
  const auto built = [&](const Linear& form) { return linear_form(graph, build(graph, form)); };
  EXPECT_EQ((x * 3 + y + Linear::of(2)) - (y + x * 3), Linear::of(2));
  EXPECT_EQ((x * 65536 * 65536).terms.at(0).scale, int64_t{1} << 32);
  EXPECT_EQ(built(x * 65536 * 65536), Linear::of(0));
  EXPECT_EQ(built(Linear::of(INT32_MAX) + Linear::of(1)), Linear::of(INT32_MIN));
}

TEST(Linear, BoundsAreThoseOfTheExactSum) {
  Graph graph;
  const NodeId row = graph.range(graph.integer(4));
  const NodeId column = graph.range(graph.integer(8));
  Bounds bounds(graph);
  const Linear form = Linear::atom(row) * INT32_MAX - Linear::atom(column) + Linear::of(1);
  EXPECT_EQ(bounds_of(form, bounds), (Interval{-6, int64_t{INT32_MAX} * 3 + 1}));
}

}  // namespace
}  // namespace uir
