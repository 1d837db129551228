// The interval rules, checked against the constant folder for every interval between a set of
// points, and every point inside it.
#include "loops/nest/bounds.h"

#include <array>

#include <gtest/gtest.h>

#include "ir/evaluate.h"

namespace uir {
namespace {

constexpr auto kPoints = std::to_array<int32_t>(
    {INT32_MIN, INT32_MIN + 1, -65536,        -33,      -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 31,
     32,        46341,         INT32_MAX - 1, INT32_MAX});
using Points = std::span<const int32_t>;

// Each run of consecutive points. Its ends are an interval.
std::vector<Points> runs_of(Points points) {
  std::vector<Points> runs;
  for (size_t first = 0; first < points.size(); ++first) {
    for (size_t count = 1; first + count <= points.size(); ++count) {
      runs.push_back(points.subspan(first, count));
    }
  }
  return runs;
}

Interval span_of(Points run) { return {run.front(), run.back()}; }

void expect_sound(Op op, DType operand, DType result, Points points) {
  const auto scalar = [&](int32_t x) { return Scalar{operand, static_cast<uint32_t>(x)}; };
  for (Points as : runs_of(points)) {
    for (Points bs : runs_of(points)) {
      const Interval bounds = bounds_of_op(op, result, span_of(as), span_of(bs), {});
      for (int32_t a : as) {
        for (int32_t b : bs) {
          const std::optional<Scalar> value = evaluate(op, result, scalar(a), scalar(b));
          if (!value || bounds.contains(value->as_i32())) continue;
          FAIL() << spelling(op) << " " << a << " " << b << " with operands in [" << as.front()
                 << ", " << as.back() << "] and [" << bs.front() << ", " << bs.back() << "]";
        }
      }
    }
  }
}

TEST(Bounds, HoldEveryResultOfEveryIntegerOp) {
  for (Op op : {Op::Add, Op::Mul, Op::Max, Op::Xor, Op::Div, Op::Mod, Op::Shl, Op::FloorDiv,
                Op::FloorMod, Op::MaskedShl}) {
    expect_sound(op, DType::I32, DType::I32, kPoints);
  }
  expect_sound(Op::CmpLt, DType::I32, DType::Bool, kPoints);
  expect_sound(Op::Cast, DType::I32, DType::Bool, kPoints);
}

TEST(Bounds, HoldEveryResultOfEveryBoolOp) {
  constexpr std::array kBools{0, 1};
  for (Op op : {Op::Add, Op::Mul, Op::Max, Op::Xor, Op::CmpLt}) {
    expect_sound(op, DType::Bool, DType::Bool, kBools);
  }
  expect_sound(Op::Cast, DType::Bool, DType::I32, kBools);
}

NodeId param_in(Graph& graph, uint32_t slot, Interval limits) {
  const std::array ends{graph.integer(limits.lo), graph.integer(limits.hi)};
  return graph.make(Op::Param, DType::I32, {}, ends, slot);
}

TEST(Bounds, OfMinimumsMaximumsAndSquaresAreExact) {
  constexpr std::array kSmall{-3, -2, -1, 0, 1, 2, 3};
  for (Points xs : runs_of(kSmall)) {
    for (Points ys : runs_of(kSmall)) {
      Graph graph;
      const NodeId x = param_in(graph, 0, span_of(xs));
      const NodeId y = param_in(graph, 1, span_of(ys));
      const NodeId less = graph.apply(Op::CmpLt, {x, y});
      Bounds bounds(graph);
      const Interval least{std::min(xs.front(), ys.front()), std::min(xs.back(), ys.back())};
      EXPECT_EQ(bounds.of(graph.apply(Op::Where, {less, x, y})), least);
      EXPECT_EQ(bounds.of(graph.apply(Op::Where, {less, y, x})), max(span_of(xs), span_of(ys)));
      Interval squares = Interval::of(int64_t{xs[0]} * xs[0]);
      for (int64_t value : xs) squares = hull(squares, Interval::of(value * value));
      EXPECT_EQ(bounds.of(graph.apply(Op::Mul, {x, x})), squares);
    }
  }
}

TEST(Bounds, FollowADividendThatStaysInOnePeriod) {
  EXPECT_EQ(bounds_of_op(Op::Mod, DType::I32, {17, 20}, Interval::of(8), {}), (Interval{1, 4}));
  EXPECT_EQ(bounds_of_op(Op::FloorMod, DType::I32, {-3, -1}, Interval::of(8), {}),
            (Interval{5, 7}));
}

}  // namespace
}  // namespace uir
