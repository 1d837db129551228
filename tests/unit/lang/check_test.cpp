#include "lang/check/check.h"

#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "lang/text/print.h"
#include "lang/text/print_source.h"

namespace uir {
namespace {

constexpr Dialect kClassic = Dialect::Classic;
constexpr Dialect k10411 = Dialect::Cmu10411;

// The rule that the first error names, or "valid".
std::string verdict(const std::string& text, Dialect dialect = kClassic) {
  try {
    read_program(text, {.dialect = dialect});
    return "valid";
  } catch (const InvalidProgram& invalid) {
    return std::string(invalid.errors.front().rule);
  }
}

std::string view_at(const std::string& offset, Dialect dialect) {
  return verdict("%m = alloc 4 dtype=i32\n%i = range 4\n%v = load %m\n%any = index %v 0\n%k = " +
                     offset + "\n%at = shrink %m %k " + (dialect == kClassic ? "shape=[]" : "[]"),
                 dialect);
}

TEST(Bounds, AreExactlyAsWeakAsEachDialectSays) {
  EXPECT_EQ(view_at("mod %any 4", kClassic), "bounds");
  EXPECT_EQ(view_at("mod %any 4", k10411), "valid");
  EXPECT_EQ(view_at("cast %i dtype=i32", kClassic), "bounds");
  EXPECT_EQ(view_at("cast %i dtype=i32", k10411), "valid");
  for (const Dialect dialect : {kClassic, k10411}) {
    EXPECT_EQ(view_at("sub 3 %i", dialect), "valid");
    EXPECT_EQ(view_at("mul %any 0", dialect), "valid");
    EXPECT_EQ(view_at("sub %i %i", dialect), "bounds");
    EXPECT_EQ(view_at("add %i 1", dialect), "bounds");
    EXPECT_EQ(view_at("add %i -1", dialect), "bounds");
  }
}

TEST(Versions, TwinStoresAndEndsAreOneNode) {
  EXPECT_EQ(verdict(R"(%m = alloc 4 dtype=i32
                       %i = range 4
                       %at = shrink %m %i shape=[]
                       %a = store %at 1
                       %b = store %at 1
                       %end_a = end %a %i
                       %end_b = end %b %i
                       %m1 = after %m %end_b)"),
            "valid");
}

TEST(Versions, ALoopsAfterNamesTheVersionFromBeforeIt) {
  const std::string loop = R"(%m = alloc 4 dtype=i32
                              %i = range 4
                              %at = shrink %m %i shape=[]
                              %first = store %at 1
                              %m1 = after %m %first
                              %at1 = shrink %m1 %i shape=[]
                              %second = store %at1 2
                              %loop = end %second %i
                             )";
  EXPECT_EQ(verdict(loop + "%m2 = after %m %loop"), "valid");
  EXPECT_EQ(verdict(loop + "%m2 = after %m1 %loop"), "versions");
}

TEST(Threads, AnAllocIsPrivateUntilSomethingOutsideUsesIt) {
  const std::string loop = R"(%m = alloc 1 dtype=i32
                              %t = range 4 axis=thread
                              %at = shrink %m 0 shape=[]
                              %put = store %at %t
                              %loop = end %put %t
                              %m1 = after %m %loop
                             )";
  EXPECT_EQ(verdict(loop), "valid");
  EXPECT_EQ(verdict(loop + "%unused = load %m1"), "threads");
}

TEST(Threads, ADiamondOfAddsIsNotSplitOnceForEachPath) {
  std::string text = "%m = alloc 4 dtype=i32\n%t = range 4 axis=thread\n%d0 = const 0\n";
  for (int i = 1; i <= 100; ++i) {
    const std::string last = " %d" + std::to_string(i - 1);
    text += "%d" + std::to_string(i) + " = add" + last + last + "\n";
  }
  EXPECT_EQ(verdict(text + R"(%k = add %t %d100
                              %at = shrink %m %k shape=[]
                              %put = store %at 1
                              %loop = end %put %t
                              %m1 = after %m %loop)"),
            "valid");
}

TEST(Lists, OneThatAnOpAbsorbsIsNoNode) {
  std::string data = "%data = [";
  for (int i = 0; i < 40; ++i) data += " 0";
  data += "]\n%b = buffer 40 %data dtype=i32 slot=0\n";
  const Header header{.dialect = k10411};
  EXPECT_FALSE(may_use_loops(read_program(data, header).graph));
  EXPECT_TRUE(may_use_loops(read_program(data + "%first = index %data 0", header).graph));
}

TEST(Roots, BuffersGoByTheValueOfTheirSlots) {
  const Program program = read_program(R"(%c = buffer 3 dtype=i32 slot=100000000000000000000
                                          %b = buffer 2 dtype=i32 slot=10
                                          %a = buffer 1 dtype=i32 slot=009)");
  for (int64_t i = 0; i < 3; ++i) EXPECT_EQ(program.graph[program.buffers[i]].size(), i + 1);
}

constexpr std::string_view kEveryOpInClassic = R"(
  %x = buffer 4 dtype=f32 slot=0 data=[ 1.0 -0.0 nan 1e-05 ]
  %y = alloc 4 dtype=i32
  %p = param 0 dtype=f32 shape=[ 4 ]
  %one = const 1 dtype=f32
  %v = load %x
  %body = relu %p
  %w = call %body %v
  %m = reshape %v shape=[ 2 2 ]
  %t = permute %m order=[ 1 0 ]
  %mm = matmul %m %t
  %wide = pad %mm pads=[ 0 1 1 0 ]
  %part = shrink %wide 1 0 shape=[ 2 2 ]
  %loss = reduce %part op=max pop=2
  %g = gradient %loss %v
  %i = range 4 axis=thread
  %e = index %g %i
  %n = cast %e dtype=i32
  %q = div %n 3
  %at = shrink %y %i shape=[ ]
  %put = store %at %q
  %loop = end %put %i
  %y1 = after %y %loop
  %out = floor %one
  %ok = assert %w %g
)";

constexpr std::string_view kEveryOpIn10411 = R"(
  %four = 0x4
  %square = [ 2 2 ]
  %none = [ ]
  %x = buffer %four [ 1 2 3 4 ] dtype=i32 slot=0
  %p = param %none [ 0 1 ] slot=0 dtype=i32 addrspace=ALU
  %alias = %p
  %body = index [ [ 1 2 ] %square ] %alias 0
  %c = call %body 1
  %v = load %x
  %m = reshape %v %square
  %part = shrink %m 0 1 [ 2 1 ]
  %sum = reduce %part op=add pop=2
  %i = range %four
  %k = mod %sum 4
  %at = shrink %x %k %none
  %shifted = shl %i %c
  %put = store %at %shifted
  %loop = end %put %i
  %x1 = after %x %loop
  %out = 7
  %ok = assert %m [ %square [ 3 4 ] ]
)";

// Changes, drops or copies one word, keeping the lines.
std::string mutant_of(std::string_view text, std::mt19937& random) {
  std::vector<std::string> words;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line); words.emplace_back("\n")) {
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back(word);
  }
  std::string& victim = words[random() % words.size()];
  const std::string other = words[random() % words.size()];
  const uint32_t choice = random() % 4;
  victim = choice == 0 ? "" : choice == 1 ? victim + " " + other : other;
  std::string mutant;
  for (const std::string& word : words) mutant += word + " ";
  return mutant;
}

// Each text is refused at a line, or else every way of printing it is valid and canonical.
void expect_mutants_are_handled(std::string_view text, Dialect dialect) {
  ASSERT_EQ(verdict(std::string(text), dialect), "valid");
  std::mt19937 random(7);
  int valid = 0;
  for (int i = 0; i < 3000; ++i) {
    const std::string mutant = mutant_of(text, random);
    SCOPED_TRACE(mutant);
    Program program;
    try {
      program = read_program(mutant, {.dialect = dialect});
    } catch (const InvalidProgram& invalid) {
      for (const Diagnostic& error : invalid.errors) ASSERT_NE(error.statement, kNoStatement);
      ASSERT_TRUE(format_diagnostics(*invalid.source, invalid.errors).starts_with("invalid: "));
      ASSERT_NE(format_listing(*invalid.source, invalid.errors).find("=> "), std::string::npos);
      continue;
    }
    ++valid;
    for (const std::string& printed : {print_source(*program.source), print_program(program)}) {
      ASSERT_EQ(print_source(*read_program(printed).source), printed);
    }
  }
  EXPECT_GT(valid, 30);
}

TEST(Mutants, InClassic) { expect_mutants_are_handled(kEveryOpInClassic, kClassic); }
TEST(Mutants, In10411) { expect_mutants_are_handled(kEveryOpIn10411, k10411); }

}  // namespace
}  // namespace uir
