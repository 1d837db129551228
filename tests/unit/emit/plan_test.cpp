// The emitter's decisions, as values. tests/cli/emit.bats has what C compilers make of them.
#include "emit/prepare/plan.h"

#include <functional>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "emit/emit.h"
#include "lang/check/check.h"
#include "loops/nest/builder.h"
#include "loops/nest/linearize.h"

namespace uir::emit {
namespace {

using testing::HasSubstr;
using testing::Not;

// Nests are built by hand, so that no other pass has a say in them.
class PlanTest : public testing::Test {
 protected:
  using Body = std::function<void(NodeId)>;

  NodeId buffer(int64_t size, DType dtype = DType::F32) {
    const std::string slot = std::to_string(nest_.program.buffers.size());
    return nest_.program.buffers.emplace_back(graph_.buffer(dtype, size, {slot}));
  }
  NodeId alloc(int64_t size) { return builder_.alloc(DType::F32, size, ""); }
  NodeId number(int64_t value) { return graph_.integer(value); }
  NodeId add(NodeId a, NodeId b) { return graph_.apply(Op::Add, {a, b}); }
  NodeId mul(NodeId a, NodeId b) { return graph_.apply(Op::Mul, {a, b}); }
  NodeId read(NodeId storage, NodeId at) { return builder_.read(storage, at); }
  void write(NodeId storage, NodeId at, NodeId value) { builder_.write(storage, at, value); }

  NodeId loop(int64_t trips, const Body& body, Axis axis = Axis::Loop) {
    const NodeId range = builder_.counter(trips, "i", axis);
    builder_.begin_loop(range);
    body(range);
    builder_.end_loop();
    return range;
  }
  NodeId upcast(int64_t trips, const Body& body) { return loop(trips, body, Axis::Upcast); }
  NodeId copy(NodeId from, NodeId to, int64_t count) {
    return loop(count, [&](NodeId i) { write(to, i, read(from, i)); });
  }

  const Plan& plan(bool fast_math = false) {
    nest_.body = std::move(builder_).finish();
    return plan_.emplace(nest_, target_named("avx2"), fast_math);
  }
  std::string c() const { return emit_c(nest_, {.target = target_named("avx2")}).code; }

  Nest nest_ = linearize(read_program(""));
  Graph& graph_ = nest_.program.graph;
  Builder builder_{nest_};
  std::optional<Plan> plan_;
};

TEST_F(PlanTest, FusesTheAddsOfAReductionAndNoOthers) {
  const NodeId x = buffer(64);
  const NodeId y = buffer(64);
  NodeId first = kNoNode;
  NodeId second = kNoNode;
  loop(64, [&](NodeId k) {
    const NodeId square = mul(read(x, k), read(x, k));
    first = add(square, read(y, number(0)));
    second = add(first, mul(mul(read(x, k), graph_.real(3)), graph_.real(-1)));
    write(y, number(0), second);
  });
  // An update in place looks the same, but another kernel may hold a copy of it.
  loop(64, [&](NodeId i) { write(y, i, add(read(y, i), mul(read(x, i), graph_.real(3)))); });
  loop(64, [&](NodeId i) { write(x, i, add(mul(read(y, i), read(y, i)), graph_.real(1))); });
  const MultiplyAdds& fused = plan(/*fast_math=*/true).multiply_adds;
  ASSERT_EQ(fused.size(), 2U);
  EXPECT_FALSE(fused.at(first).subtracts);
  EXPECT_TRUE(fused.at(second).subtracts);
}

TEST_F(PlanTest, DoesNotFuseASumThatItsLoopLooksAt) {
  const NodeId x = buffer(8);
  const NodeId w = buffer(8);
  const NodeId seen = buffer(8);
  const auto updated = [&](NodeId i) { return add(read(w, i), mul(read(x, i), graph_.real(3))); };
  loop(10, [&](NodeId) {
    loop(8, [&](NodeId i) { write(seen, i, updated(i)); });
    loop(8, [&](NodeId i) { write(w, i, updated(i)); });
  });
  EXPECT_TRUE(plan(/*fast_math=*/true).multiply_adds.empty());
}

TEST_F(PlanTest, GuardsOnlyWhatTheIntervalsLeaveInDoubt) {
  const NodeId y = buffer(8, DType::I32);
  std::map<NodeId, Instruction> expected;
  loop(8, [&](NodeId i) {
    const NodeId any = read(y, i);
    const NodeId table = graph_.stack(std::vector(7, any));
    const NodeId below_seven = graph_.apply(Op::Mod, {i, number(7)});
    const auto divided_by = [&](NodeId divisor) { return graph_.apply(Op::Div, {any, divisor}); };
    expected = {{divided_by(add(i, number(1))), Instruction::Divide},
                {divided_by(i), Instruction::CheckedDivide},
                {divided_by(add(i, number(-8))), Instruction::CheckedDivide},
                {divided_by(add(i, number(-7))), Instruction::CheckedDivideByNegative},
                {graph_.apply(Op::Mod, {number(5), i}), Instruction::CheckedRemainder},
                {graph_.apply(Op::Shl, {i, i}), Instruction::Shift},
                {graph_.apply(Op::Shl, {any, i}), Instruction::WrappingShift},
                {graph_.index(table, {&below_seven, 1}), Instruction::Pick},
                {graph_.index(table, {&i, 1}), Instruction::CheckedPick}};
    write(y, i, any);
  });
  const Plan& planned = plan();
  for (const auto& [id, instruction] : expected)
    EXPECT_EQ(planned.instructions[id], instruction) << id;
}

TEST_F(PlanTest, VectorsNeedIndependentTrips) {
  const NodeId x = buffer(64);
  const auto shifted = [&](int64_t by) {
    return upcast(8, [&](NodeId i) { write(x, add(i, number(by)), read(x, i)); });
  };
  const NodeId apart = shifted(8);
  const NodeId overlapping = shifted(1);
  const NodeId strided = upcast(8, [&](NodeId i) { write(x, mul(i, number(2)), graph_.real(0)); });
  const NodeId ragged = upcast(12, [&](NodeId i) { write(x, i, graph_.real(0)); });
  const auto& loops = plan().vectors.loops;
  EXPECT_EQ(loops.at(apart).kind, VectorKind::Lanes);
  EXPECT_THAT(loops.at(overlapping).obstacle, HasSubstr("may share elements"));
  EXPECT_THAT(loops.at(strided).obstacle, HasSubstr("not one element after another"));
  EXPECT_THAT(loops.at(ragged).obstacle, HasSubstr("not a multiple of 8"));
}

TEST_F(PlanTest, TransposesASquareAndInterleavesMath) {
  const NodeId x = buffer(64);
  const NodeId y = buffer(64);
  const auto at = [&](NodeId row, NodeId column) { return add(mul(row, number(8)), column); };
  const NodeId square = upcast(
      8, [&](NodeId i) { upcast(8, [&](NodeId j) { write(y, at(j, i), read(x, at(i, j))); }); });
  const NodeId powers =
      upcast(32, [&](NodeId i) { write(x, i, graph_.apply(Op::Exp2, {read(y, i)})); });
  const auto& loops = plan().vectors.loops;
  EXPECT_EQ(loops.at(square).kind, VectorKind::Transposed);
  EXPECT_EQ(loops.at(powers).kind, VectorKind::Interleaved);
}

TEST_F(PlanTest, BoundsTheUnrollingOfNestedUpcasts) {
  const NodeId y = buffer(1);
  std::vector<NodeId> loops;
  const std::function<void(NodeId)> nest = [&](NodeId counter) {
    loops.push_back(counter);
    if (loops.size() < 5) {
      upcast(16, nest);
    } else {
      write(y, number(0), add(read(y, number(0)), graph_.real(1)));
    }
  };
  upcast(16, nest);
  const Unrolling& unrolling = plan().unrolling;
  std::vector<int64_t> copies(loops.size());
  std::ranges::transform(loops, copies.begin(), [&](NodeId id) { return unrolling.at(id); });
  EXPECT_THAT(copies, testing::ElementsAre(1, 1, 1, 16, 16));
}

TEST_F(PlanTest, LargeAllocsShareSpaceWithinOneLoop) {
  constexpr int64_t kSize = 300'000'000;  // two of these are more than can be linked
  const NodeId x = buffer(kSize);
  const NodeId first = alloc(kSize);
  const NodeId second = alloc(kSize);
  loop(3, [&](NodeId) {
    for (const NodeId scratch : {first, second}) {
      copy(x, scratch, kSize);
      copy(scratch, x, kSize);
    }
  });
  const Storage& storage = plan().storage;
  EXPECT_EQ(storage.arena_sizes.at(DType::F32), kSize);
  EXPECT_TRUE(storage.may_alias(first));
}

TEST_F(PlanTest, AnAllocThatALoopCarriesKeepsItsSpaceForAllOfIt) {
  constexpr int64_t kSize = 1 << 20;
  const NodeId x = buffer(kSize);
  const NodeId carried = alloc(kSize);
  const NodeId brief = alloc(kSize);
  copy(x, carried, kSize);
  loop(3, [&](NodeId) {
    copy(carried, x, kSize);
    copy(x, brief, kSize);
    copy(brief, x, kSize);
  });
  EXPECT_EQ(plan().storage.arena_sizes.at(DType::F32), 2 * kSize);
}

TEST_F(PlanTest, ATripsStackAndItsLoopsSlicesAreBounded) {
  const NodeId x = buffer(1'000'000'000);
  const NodeId threads = loop(
      1'000'000,
      [&](NodeId t) {
        for (int count = 0; count < 100; ++count) {
          const NodeId own = alloc(1000);
          const auto at = [&](NodeId i) { return add(mul(t, number(1000)), i); };
          loop(1000, [&](NodeId i) { write(own, i, read(x, at(i))); });
          loop(1000, [&](NodeId i) { write(x, at(i), read(own, i)); });
        }
      },
      Axis::Thread);
  const Storage& storage = plan().storage;
  const auto is_local = [](const auto& entry) {
    return entry.second.storage_class == StorageClass::Local;
  };
  EXPECT_EQ(std::ranges::count_if(storage.allocations, is_local), 8);
  EXPECT_EQ(storage.workers.at(threads).count, 64);
  EXPECT_EQ(storage.arena_sizes.at(DType::F32), 64 * 92 * 1008);
  EXPECT_THAT(c(), Not(HasSubstr("_Thread_local")));
}

TEST_F(PlanTest, LoopsShareAFunctionOnlyIfTheyAreTheSameButForTheirInputs) {
  const NodeId x = buffer(1024);
  const NodeId y = buffer(1024);
  const auto scaled = [&](NodeId from, NodeId to, int64_t start, int64_t stride, float factor) {
    return upcast(8, [&](NodeId i) {
      const NodeId at = add(mul(i, number(stride)), number(start));
      write(to, i, mul(read(from, at), graph_.real(factor)));
    });
  };
  const NodeId first = scaled(x, y, 0, 2, 3);
  const NodeId elsewhere = scaled(y, x, 512, 2, 3);
  const std::array others{scaled(x, y, 0, 2, 4), scaled(x, y, 0, 3, 3), scaled(x, x, 0, 1, 3),
                          scaled(x, y, 0, 1, 3)};
  const auto& calls = plan().functions.calls;
  EXPECT_EQ(calls.at(elsewhere).callee, first);
  EXPECT_THAT(calls.at(elsewhere).inputs, testing::ElementsAre(y, x));
  EXPECT_EQ(calls.at(elsewhere).bases, (Bases{{y, 512}}));
  for (const NodeId other : others) EXPECT_EQ(calls.at(other).callee, other);
}

}  // namespace
}  // namespace uir::emit
