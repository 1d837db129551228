#include "run/interpreter.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "lang/check/check.h"
#include "lang/text/source.h"

namespace uir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = Verdict::Kind;

constexpr Dialect kToday = Dialect::Cmu10411;

Verdict verdict_of(std::string_view text, Dialect dialect = Dialect::Classic) {
  return Interpreter(read_program(text, {.dialect = dialect})).check_asserts();
}

std::vector<int32_t> first_buffer(std::string_view text, const RunInputs& inputs = {}) {
  return Interpreter(read_program(text)).final_buffers(inputs).front().integers();
}

// Adds each counter of a loop of %n trips to one cell.
constexpr std::string_view kSum = R"(
  %n = param 0 dtype=i32
  %m = buffer 1 dtype=i32 slot=0 data=[100]
  %i = range %n
  %cell = shrink %m 0 shape=[]
  %old = load %cell
  %new = add %old %i
  %write = store %cell %new
  %loop = end %write %i
  %done = after %m %loop
)";

RunInputs trips(int32_t n) { return {.params = {{0, Tensor::of(Scalar::of(n))}}}; }

TEST(Asserts, TheFirstInTheFileDecides) {
  const Verdict verdict = verdict_of(R"(
    %bad = div 1 0
    %fine = assert 1 1
    %wrong = assert 1 2
    %error = assert %bad 0)");
  EXPECT_EQ(verdict.kind, Kind::Fails);
  EXPECT_EQ(verdict.assert_index, 1);
  EXPECT_EQ(verdict.name, "wrong");
}

TEST(Asserts, CompareNumerically) {
  EXPECT_TRUE(verdict_of("%a = assert 0.0 -0.0\n%b = assert nan nan").holds());
  EXPECT_TRUE(verdict_of("%a = stack 0.0 nan\n%b = stack -0.0 nan\n%c = assert %a %b").holds());
  EXPECT_FALSE(verdict_of("%a = assert nan 1.0").holds());
}

TEST(Asserts, AnErrorCountsOnlyInsideTheirCone) {
  EXPECT_TRUE(verdict_of("%bad = div 1 0\n%ok = assert 1 1").holds());
  EXPECT_EQ(verdict_of("%bad = div 1 0\n%x = where true 1 %bad\n%ok = assert %x 1").kind,
            Kind::Error);
  EXPECT_EQ(verdict_of(R"(
    %a = stack 4 6
    %b = stack 2 0
    %q = div %a %b
    %kept = index %q 0
    %ok = assert %kept 2)")
                .kind,
            Kind::Error);
}

TEST(Asserts, AnErrorInALoopReachesOnlyWhatFollowsTheLoop) {
  const Verdict verdict = verdict_of(R"(
    %m = buffer 3 dtype=i32 slot=0 data=[7 7 7]
    %i = range 3
    %divisor = add %i -1
    %q = div 6 %divisor
    %cell = shrink %m %i shape=[]
    %write = store %cell %q
    %loop = end %write %i
    %done = after %m %loop
    %new = load %done
    %old = load %m
    %sevens = expand 7 shape=[3]
    %untouched = assert %old %sevens
    %touched = assert %new %sevens)");
  EXPECT_EQ(verdict.kind, Kind::Error);
  EXPECT_EQ(verdict.name, "touched");
  EXPECT_THAT(verdict.explanation, HasSubstr("%i = 1"));
}

// One store is listed in a loop and also has an after of its own, and each branch goes its own way.
constexpr std::string_view kFork = R"(
  %m = buffer 3 dtype=i32 slot=0
  %first = shrink %m 0 shape=[]
  %once = store %first 5
  %other = buffer 1 dtype=i32 slot=1
  %i = range 1
  %cell = shrink %other %i shape=[]
  %each = store %cell %i
  %loop = end %once %each %i

  %left = after %m %once
  %second = shrink %left 1 shape=[]
  %six = store %second 6
  %left_done = after %left %six
  %a = load %left_done
  %want_a = stack 5 6 0

  %right = after %m %loop
  %third = shrink %right 2 shape=[]
  %seven = store %third 7
  %right_done = after %right %seven
  %b = load %right_done
  %want_b = stack 5 0 7
)";

TEST(Asserts, EachSeesItsOwnBranchOfAForkedVersion) {
  const std::string both = std::string(kFork) + "%x = assert %a %want_a\n%y = assert %b %want_b\n";
  EXPECT_TRUE(verdict_of(both).holds());
  EXPECT_EQ(verdict_of(both + "%plain = assert 1 2\n%forked = assert %a %want_b").name, "plain");
  EXPECT_EQ(verdict_of(both + "%forked = assert %a %want_b\n%plain = assert 1 2").name, "forked");
}

TEST(Calls, IgnoredArgumentsAreComputedOnlyAwayFromMemory) {
  const std::string call = "%bad = div 1 0\n%x = call 3 %bad\n";
  EXPECT_EQ(verdict_of(call + "%ok = assert %x 3").kind, Kind::Error);
  EXPECT_TRUE(verdict_of(call + R"(
    %m = buffer 1 dtype=i32 slot=0 data=[3]
    %cell = shrink %m 0 shape=[]
    %three = load %cell
    %ok = assert %x %three)")
                  .holds());
}

TEST(Calls, ABorrowedProgramKeepsItsIds) {
  const Program program = read_program(R"(
    %p = param 0 dtype=i32
    %square = mul %p %p
    %nine = call %square 3
    %out = call %square %nine)");
  const NodeId nine = program.node_of_statement[program.source->find("nine")];
  Interpreter interpreter(program, {&nine, 1});
  EXPECT_THAT(interpreter.value_of(nine).integers(), ElementsAre(9));
  EXPECT_THAT(interpreter.out().integers(), ElementsAre(81));
}

TEST(Loops, RunTheirTripsOrNone) {
  EXPECT_THAT(first_buffer(kSum, trips(5)), ElementsAre(110));
  EXPECT_THAT(first_buffer(kSum, trips(-5)), ElementsAre(100));
  EXPECT_THROW(first_buffer(kSum), RuntimeError);
}

TEST(Loops, APinnedLoadSeesOnlyTheInitialValue) {
  EXPECT_THAT(first_buffer(std::string(kSum) + "%pin = add %old 1", trips(5)), ElementsAre(104));
}

TEST(Loops, AreTracedTripByTrip) {
  const Program program = read_program(kSum);
  const NodeId old = program.node_of_statement[program.source->find("old")];
  std::vector<std::string> seen;
  Interpreter(program, {&old, 1}).trace(old, trips(3), [&](const Trip& trip) {
    seen.push_back(fmt::format("{}={}: {}", trip.counters.at(0).name, trip.counters.at(0).value,
                               to_text(trip.value)));
  });
  EXPECT_THAT(seen, ElementsAre("i=0: 100", "i=1: 100", "i=2: 101"));
}

TEST(Loops, OnlyAThreadsPrivateAllocStartsAfresh) {
  const auto with_axis = [](std::string_view axis) {
    return first_buffer(fmt::format(R"(
      %m = buffer 3 dtype=i32 slot=0
      %t = alloc 3 dtype=i32
      %i = range 3 axis={}
      %zero = mul %i 0
      %count = shrink %t %zero shape=[]
      %old = load %count
      %new = add %old 1
      %bump = store %count %new
      %cell = shrink %m %i shape=[]
      %write = store %cell %new
      %loop = end %bump %write %i
      %done = after %m %loop)",
                                    axis));
  };
  EXPECT_THAT(with_axis("thread"), ElementsAre(1, 1, 1));
  EXPECT_THAT(with_axis("upcast"), ElementsAre(1, 2, 3));
}

TEST(Loops, AnAssertPulledIntoOneSeesTheLastTripOrZeros) {
  const auto holds = [](int count, int expected) {
    return verdict_of(fmt::format(R"(
      %m = alloc 1 dtype=i32
      %other = alloc 4 dtype=i32
      %i = range {}
      %cell = shrink %m 0 []
      %five = store %cell 5
      %place = shrink %other %i []
      %each = store %place %i
      %loop = end %five %each %i
      %done = after %other %loop
      %written = after %m %five
      %view = shrink %written 0 []
      %x = load %view
      %ok = assert %x {})",
                                  count, expected),
                      kToday)
        .holds();
  };
  EXPECT_TRUE(holds(3, 5));
  EXPECT_TRUE(holds(0, 0));
  EXPECT_FALSE(holds(0, 5));
}

TEST(Memory, ALoadedValueOutlivesAStoreOverIt) {
  EXPECT_THAT(first_buffer(R"(
    %m = buffer 4 dtype=i32 slot=0 data=[1 2 3 4]
    %low = shrink %m 0 shape=[3]
    %high = shrink %m 1 shape=[3]
    %old = load %low
    %shift = store %high %old
    %shifted = after %m %shift
    %cell = shrink %shifted 0 shape=[]
    %last = index %old 2
    %write = store %cell %last
    %done = after %shifted %write)"),
              ElementsAre(3, 1, 2, 3));
}

TEST(Memory, EveryRunStartsFromItsInputs) {
  Interpreter interpreter(read_program(kSum));
  RunInputs inputs = trips(3);
  EXPECT_THAT(interpreter.final_buffers(inputs)[0].integers(), ElementsAre(103));
  inputs.buffers[0] = {7};
  EXPECT_THAT(interpreter.final_buffers(inputs)[0].integers(), ElementsAre(10));
  EXPECT_THAT(interpreter.final_buffers(inputs)[0].integers(), ElementsAre(10));
}

TEST(Limits, StepsRunOut) {
  RunInputs inputs = trips(INT32_MAX);
  inputs.max_steps = 1000;
  EXPECT_THROW(first_buffer(kSum, inputs), OutOfSteps);
}

TEST(Limits, MemoryIsCountedButNotForAnExpand) {
  EXPECT_TRUE(verdict_of(R"(
    %a = expand 2 shape=[40000 50000]
    %b = add %a %a
    %c = reshape %b shape=[100 20000000]
    %d = expand 4 shape=[100 20000000]
    %ok = assert %c %d)")
                  .holds());
  EXPECT_THAT(
      [] {
        verdict_of(R"(
      %a = alloc 2000000000 dtype=i32
      %b = alloc 2000000000 dtype=i32
      %x = load %a
      %y = load %b
      %ok = assert %x %y)");
      },
      testing::ThrowsMessage<InvalidInput>(HasSubstr("limit of 8 GiB")));
}

TEST(Limits, ManyAssertsShareOneRun) {
  std::string text = "%v0 = add 0 0\n";
  for (int i = 1; i <= 20'000; ++i) {
    text += fmt::format("%v{0} = add %v{1} 1\n%ok{0} = assert %v{0} {0}\n", i, i - 1);
  }
  EXPECT_TRUE(Interpreter(read_program(text)).check_asserts({.max_steps = 100'000}).holds());
}

}  // namespace
}  // namespace uir
