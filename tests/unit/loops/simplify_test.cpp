#include "loops/simplify/simplify.h"

#include <cstdlib>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dev/equiv/compare.h"
#include "lang/check/check.h"
#include "lang/text/print.h"
#include "loops/simplify/describe.h"
#include "random_programs.h"

namespace uir {
namespace {

using testing::HasSubstr;
using testing::Not;

int64_t ops_of(const Program& program) { return count_ops(program.graph, program.roots()); }

// A program without its names. Each pass makes up new ones for views and versions.
std::vector<std::vector<uint32_t>> structure_of(const Program& program) {
  std::vector<std::vector<uint32_t>> nodes;
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    const Node& node = program.graph[id];
    nodes.push_back({static_cast<uint32_t>(node.op), node.attribute});
    nodes.back().insert(nodes.back().end(), node.operands.begin(), node.operands.end());
  }
  return nodes;
}

// Simplifies, and checks all that is promised of any result.
Program checked_simplify(const std::string& text, const Header& header = {},
                         SimplifyOptions options = {}) {
  const Program input = read_program(text, header);
  SimplifyOptions again{.only_out = options.only_out};
  const std::string printed =
      print_program(simplify(read_program(text, header), std::move(options)));
  Program output = read_program(printed);
  const Comparison comparison = Comparer(input, output, {.asserts = true, .trials = 36}).compare();
  EXPECT_FALSE(comparison.difference)
      << text << printed << comparison.difference.value_or(Difference{}).text;

  if (input.buffers.empty()) {
    again.observers.on_rewrite = [&](const Rewrite& step) {
      ADD_FAILURE() << step.rule << " applies to\n" << printed;
    };
  }
  const Program twice = simplify(read_program(printed), std::move(again));
  EXPECT_EQ(structure_of(read_program(print_program(twice))), structure_of(output))
      << printed << print_program(twice);
  return output;
}

// %x and %y are any i32, %n is from 0 to 99, %f is any f32, %p is a bool and %v is i32[6].
std::string simplified(const std::string& body) {
  const Program output = checked_simplify(R"(
    %x = param 0 dtype=i32
    %y = param 1 dtype=i32
    %f = param 2 dtype=f32
    %p = param 3 dtype=bool
    %v = param 4 dtype=i32 shape=[6]
    %positive = max %y 0
    %n = mod %positive 100
  )" + body);
  std::vector<NodeId> closed;
  if (output.source->find("n") != kNoStatement)
    closed.push_back(output.node_of_statement[output.source->find("n")]);
  const Node& out = output.graph[output.out];
  if (out.op == Op::Param) return "param " + std::to_string(out.attribute);
  return expression_text(output, output.out, 9, closed);
}

TEST(Simplify, CollectsTerms) {
  EXPECT_EQ(simplified("%a = mul %x 3\n%b = add %a %y\n%c = sub %b %x\n%out = sub %c %y"),
            "(mul %x 2)");
  EXPECT_EQ(simplified("%a = shl %x 2\n%out = add %a %x"), "(mul %x 5)");
  EXPECT_EQ(simplified("%a = add %x %y\n%b = add %y %x\n%out = xor %a %b"), "0");
}

TEST(Simplify, TakesIndicesApartAndPutsThemTogether) {
  const std::string offset = "%z = max %x 0\n%c = mod %z 8\n%a = mul %n 8\n%b = add %a %c\n";
  EXPECT_EQ(simplified(offset + "%out = div %b 8"), "(mod (max %y 0) 100)");
  EXPECT_EQ(simplified(offset + "%out = mod %b 8"), "(mod (max %x 0) 8)");
  EXPECT_EQ(simplified("%q = div %x 8\n%r = mod %x 8\n%a = mul %q 8\n%out = add %r %a"), "param 0");
  EXPECT_EQ(simplified("%q = div %x 3\n%out = div %q 5"), "(div %x 15)");
}

TEST(Simplify, KeepsWhatWrapsOrRoundsOrIsNegative) {
  EXPECT_EQ(simplified("%a = mul %x 2\n%out = div %a 2"), "(div (mul %x 2) 2)");
  EXPECT_EQ(simplified("%a = mul %x 3\n%out = mod %a 3"), "(mod (mul %x 3) 3)");
  EXPECT_EQ(simplified("%a = mul %x 4\n%out = mod %a 4"), "0");
  EXPECT_EQ(simplified("%a = add %n -8\n%out = mod %a 8"), "(mod (add %n -8) 8)");
  EXPECT_EQ(simplified("%a = mul %f 0.0\n%out = add %a 0.0"), "(add (mul %f 0.0) 0.0)");
}

TEST(Simplify, FollowsABoolThroughArithmetic) {
  EXPECT_EQ(simplified("%a = cast %p dtype=i32\n%b = mul %a 7\n%out = cmplt %b 3"),
            "(xor %p true)");
}

TEST(Simplify, CancelsMovement) {
  EXPECT_EQ(simplified("%a = reshape %v shape=[2 3]\n%b = permute %a order=[1 0]\n"
                       "%c = permute %b order=[1 0]\n%out = reshape %c shape=[6]"),
            "param 4");
  EXPECT_EQ(simplified("%a = pad %v pads=[2 1]\n%out = shrink %a 2 shape=[6]"), "param 4");
  EXPECT_EQ(simplified("%one = expand 1 shape=[6]\n%out = mul %one %v"), "param 4");
}

TEST(Simplify, AppliesARuleOnlyWhereItAddsNoOp) {
  const std::string sum = "%a = mul %x %n\n%b = mul %y %n\n%s = add %a %b\n";
  EXPECT_EQ(simplified(sum + "%out = xor %s 1"), "(xor (mul (add %x %y) %n) 1)");
  EXPECT_EQ(simplified(sum + "%t = xor %s %a\n%out = max %t %b"),
            "(max (xor (add (mul %x %n) (mul %y %n)) (mul %x %n)) (mul %y %n))");
}

TEST(Simplify, UsesFloorDivisionAndLimits) {
  const Program output = checked_simplify(R"(
    %row = param [] [-5 5] slot=0 dtype=i32 addrspace=ALU
    %column = param [] [0 7] slot=1 dtype=i32 addrspace=ALU
    %start = mul %row 8
    %at = add %start %column
    %out = div %at 8)",
                                          {.dialect = Dialect::Cmu10411, .week = 1});
  EXPECT_THAT(print_program(output), HasSubstr("%out = param [] [-5 5] slot=0"));
}

TEST(Simplify, ComesBackToANodeOnceNoIndexRestsOnIt) {
  const Program output = checked_simplify(R"(
    %p = param [] slot=0 dtype=bool addrspace=ALU
    %wide = expand %p [2]
    %bits = cast %wide dtype=i32
    %bit = index %bits 0
    %twice = stack %bits %bits
    %out = index %twice %bit)",
                                          {.dialect = Dialect::Cmu10411});
  EXPECT_EQ(output.graph[output.out].op, Op::Expand);
}

std::string simplified_text(const std::string& text) {
  return print_program(checked_simplify(text));
}

constexpr const char* kTwoCells = R"(
  %m = buffer 2 dtype=i32 slot=0
  %first = shrink %m 0 shape=[]
  %old = load %first
  %new = add %old 5
  %put = store %first %new
  %m1 = after %m %put
)";

TEST(Simplify, ReusesAStoredValue) {
  const Program output =
      checked_simplify(std::string(kTwoCells) +
                           "%again = shrink %m1 0 shape=[]\n%got = load %again\n%out = add %got 1",
                       {}, {.only_out = true});
  EXPECT_EQ(expression_text(output, output.out, 1), "(add %old 6)");
}

TEST(Simplify, ReusesAValueAtAnOffsetThatWasItselfReused) {
  const Program output = checked_simplify(std::string(kTwoCells) + R"(
    %scratch = alloc 1 dtype=i32
    %slot = shrink %scratch 0 shape=[]
    %clear = store %slot 0
    %cleared = after %scratch %clear
    %same_slot = shrink %cleared 0 shape=[]
    %zero = load %same_slot
    %bit = cmplt 0 %zero
    %at = cast %bit dtype=i32
    %again = shrink %m1 %at shape=[]
    %out = load %again)",
                                          {}, {.only_out = true});
  EXPECT_EQ(expression_text(output, output.out, 1), "(add %old 5)");
}

TEST(Simplify, DoesNotReuseAValueThatMayBeOverwritten) {
  const Program output = checked_simplify(std::string(kTwoCells) + R"(
    %bit = cmplt %old 3
    %where = cast %bit dtype=i32
    %some = shrink %m1 %where shape=[]
    %clobber = store %some 9
    %m2 = after %m1 %clobber
    %again = shrink %m2 0 shape=[]
    %out = load %again)",
                                          {}, {.only_out = true});
  EXPECT_THAT(print_program(output), HasSubstr("%out = load"));
}

TEST(Simplify, KeepsAnAccumulatorInItsLoop) {
  EXPECT_THAT(simplified_text(std::string(kTwoCells) + R"(
    %i = range 3
    %zero = mul 0 %i
    %cell = shrink %m1 %zero shape=[]
    %sum = load %cell
    %more = add %sum 2
    %step = store %cell %more
    %done = end %step %i
    %m2 = after %m1 %done)"),
              HasSubstr("range 3"));
}

TEST(Simplify, KeepsAnOpThatCanFailInALoopThatMayNotRun) {
  EXPECT_THAT(simplified_text(R"(
    %m = buffer 1 dtype=i32 slot=0
    %counts = buffer 1 dtype=i32 slot=1
    %count = shrink %counts 0 shape=[]
    %n = load %count
    %i = range %n
    %zero = xor %i %i
    %divisor = add %n %zero
    %q = div 100 %divisor
    %cell = shrink %m 0 shape=[]
    %put = store %cell %q
    %done = end %put %i
    %m1 = after %m %done)"),
              HasSubstr("= div "));
}

TEST(Simplify, KeepsAnIndexThatCanFailInALoopThatMayNotRun) {
  const Program output = checked_simplify(R"(
    %m = buffer 1 dtype=i32 slot=0 data=[-1]
    %counts = buffer 1 dtype=i32 slot=1 data=[-1]
    %count = shrink %counts 0 shape=[]
    %n = load %count
    %row = stack 1 2
    %table = stack %row %row
    %i = range %n
    %zero = xor %i %i
    %picked = index %table %zero %n
    %cell = shrink %m 0 shape=[]
    %put = store %cell %picked
    %done = end %put %i
    %m1 = after %m %done)");
  EXPECT_EQ(Interpreter(output).final_buffers().front().integers(), std::vector{-1});
}

TEST(Simplify, KeepsAThreadsSliceAndTheProofOfAnOffset) {
  EXPECT_THAT(simplified_text(R"(
    %m = buffer 64 dtype=i32 slot=0
    %t = range 1 axis=thread
    %j = range 2
    %row = mul %t 8
    %column = mul %j 4
    %at = add %row %column
    %cell = shrink %m %at shape=[]
    %put = store %cell %j
    %inner = end %put %j
    %outer = end %inner %t
    %m1 = after %m %outer)"),
              Not(HasSubstr("clamp")));
}

TEST(Simplify, WorksOnAnExpandedValueBeforeExpandingIt) {
  const Program output = checked_simplify(R"(
    %m = buffer 4 dtype=f32 slot=0
    %v = load %m
    %column = reshape %v shape=[4 1]
    %wide = expand %column shape=[4 64]
    %root = sqrt %wide
    %out = add %root %wide)");
  EXPECT_EQ(output.graph[output.out].op, Op::Expand);
}

TEST(Simplify, TakesALongChainInOneSweep) {
  std::string text = "%v0 = param 0 dtype=i32\n";
  for (int i = 1; i <= 50'000; ++i) {
    text += "%v" + std::to_string(i) + " = add %v" + std::to_string(i - 1) + " 2\n";
  }
  size_t attempts = 0;
  SimplifyOptions options;
  options.observers.on_attempt = [&](const Attempt&) { ++attempts; };
  const Program output = simplify(read_program(text + "%out = add %v50000 1"), std::move(options));
  EXPECT_EQ(expression_text(output, output.out, 1), "(add %v0 100001)");
  EXPECT_LT(attempts, 3 * 50'000);
}

// It is long enough that the sweep drops its unused nodes on the way.
TEST(Simplify, CarriesAStoredValueThroughALongRunOfStores) {
  std::string text = "%m0 = buffer 1 dtype=i32 slot=0 data=[7]\n";
  for (int i = 0; i < 40'000; ++i) {
    text += fmt::format(
        "%v{0} = shrink %m{0} 0 shape=[]\n%a{0} = load %v{0}\n%b{0} = add %a{0} 1\n%c{0} = add "
        "%b{0} 2\n"
        "%s{0} = store %v{0} %c{0}\n%m{1} = after %m{0} %s{0}\n",
        i, i + 1);
  }
  const Program output = simplify(read_program(text));
  EXPECT_EQ(Interpreter(output).final_buffers().front().integers(), std::vector{120'007});
  int loads = 0;
  for (NodeId id = 0; id < output.graph.size(); ++id)
    loads += output.graph[id].op == Op::Load ? 1 : 0;
  EXPECT_EQ(loads, 1);
}

// This is also the test of the native rules, which the prover cannot read.
TEST(Simplify, KeepsItsPromisesOnRandomPrograms) {
  const char* wanted = std::getenv("UIR_RANDOM_PROGRAMS");
  const uint32_t count = wanted != nullptr ? std::stoul(wanted) : 400;
  std::set<std::string> applied{"release-hold", "reuse-stored-value"};  // these need memory
  for (uint32_t seed = 0; seed < count && !HasFailure(); ++seed) {
    const Dialect dialect = seed % 2 == 0 ? Dialect::Classic : Dialect::Cmu10411;
    Program made = RandomPrograms(seed, dialect, seed / 2 % 2 == 0).make(30);
    made.source = read_program("").source;
    SimplifyOptions options;
    options.observers.on_rewrite = [&](const Rewrite& step) { applied.insert(step.rule); };
    const std::string text = print_program(made);
    EXPECT_LE(ops_of(checked_simplify(text, {}, std::move(options))), ops_of(made)) << text;
  }
  for (const Rule& rule : built_in_rules()) {
    EXPECT_TRUE(rule.native == nullptr || applied.contains(rule.name))
        << rule.name << " is untested";
  }
}

}  // namespace
}  // namespace uir
