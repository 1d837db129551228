#include <bit>
#include <cmath>
#include <random>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "lang/check/check.h"
#include "lang/text/parse.h"
#include "lang/text/pipe.h"
#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {
namespace {

using Status = ParsedLiteral::Status;
using testing::ElementsAre;
using testing::HasSubstr;

Status status_of(std::string_view word, Dialect dialect = Dialect::Classic) {
  return parse_literal(word, dialect).status;
}
Scalar value_of(std::string_view word) { return parse_literal(word, Dialect::Cmu10411).value; }

TEST(Literals, AreSpelledAsTheLanguageSays) {
  for (const char* word : {"007", "-0", ".5", "5.", "-.5e+3", "1E3", "-inf", "nan", "true"}) {
    EXPECT_EQ(status_of(word), Status::Fine) << word;
  }
  for (const char* word : {"", "-", ".", "+1", "1e", "1e+", "-nan", "1.0f", "1_0", "0x1", "0x1p3",
                           "infinity", "--1", "1.2.3", "e3"}) {
    EXPECT_EQ(status_of(word), Status::NotALiteral) << word;
  }
}

TEST(Literals, IntegersMustFit) {
  EXPECT_EQ(value_of("-2147483648"), Scalar::of(INT32_MIN));
  EXPECT_EQ(value_of("0x7fffFFFF"), Scalar::of(INT32_MAX));
  EXPECT_EQ(status_of("2147483648"), Status::OutOfRange);
  EXPECT_EQ(status_of("0x80000000", Dialect::Cmu10411), Status::OutOfRange);
  for (const char* word : {"0x", "0X1", "-0x1", "0x-1"}) {
    EXPECT_EQ(status_of(word, Dialect::Cmu10411), Status::NotALiteral) << word;
  }
}

TEST(Literals, FloatsRoundTwice) {
  // Just above the midpoint of 1 and the next f32. As an f64 it is the midpoint, which goes to
  // even.
  EXPECT_EQ(value_of("1.00000005960464477540"), Scalar::of(1.0F));
  EXPECT_EQ(value_of("1e999"), Scalar::of(INFINITY));
  EXPECT_EQ(value_of("-1e-999"), Scalar::of(-0.0F));
}

TEST(Literals, PrintedFloatsReadBackExactly) {
  std::mt19937 random(1);
  for (int i = 0; i < 200'000; ++i) {
    const Scalar value = Scalar::of(std::bit_cast<float>(static_cast<uint32_t>(random())));
    ASSERT_EQ(value_of(to_text(value)), value) << to_text(value);
  }
  EXPECT_EQ(to_text(Scalar::of(-0.0F)), "-0.0");
  EXPECT_EQ(to_text(Scalar::of(0.1F)), "0.1");
}

TEST(Literals, AFloatWhoseShortestDigitsFailThroughF64GetsMore) {
  const Scalar value = Scalar::of(7.038531e-26F);
  ASSERT_NE(value_of("7.038531e-26"), value);
  EXPECT_EQ(value_of(to_text(value)), value);
}

TEST(NearestWord, AllowsASwapButNotADifferentWord) {
  const auto nearest = [](std::string_view typed) {
    NearestWord search(typed);
    for (const char* word : {"sum", "total", "totals", "x"}) search.offer(word);
    return std::string(search.best());
  };
  EXPECT_EQ(nearest("smu"), "sum");
  EXPECT_EQ(nearest("totalss"), "totals");
  EXPECT_EQ(nearest("y"), "");
  EXPECT_EQ(nearest("mean"), "");
}

TEST(Header, CarriesAnyPathOnOneLine) {
  const HeaderLine line{{Dialect::Cmu10411, 3, "a \"b\"\n\\x41*/\xff.uir"}, "da ta", true};
  const std::string text = header_comment(line);
  EXPECT_EQ(text.find('\n'), text.size() - 1);
  const HeaderLine read = read_header_comment(text).value_or(HeaderLine());
  EXPECT_EQ(read.header.path, line.header.path);
  EXPECT_EQ(read.header.dialect, Dialect::Cmu10411);
  EXPECT_EQ(read.header.week, 3);
  EXPECT_EQ(read.data_folder, "da ta");
  EXPECT_TRUE(read.was_checked);
}

TEST(Header, AnOrdinaryCommentIsNotOne) {
  EXPECT_FALSE(read_header_comment("# uir 2 ways to add\n"));
  EXPECT_FALSE(read_failure_comment("# uir failed 2\n%a = const 1\n"));
  EXPECT_FALSE(read_failure_comment("# uir failed 0\n"));
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

std::string decoded(const std::string& bytes) {
  try {
    Diagnostics errors;
    return parse({.bytes = bytes, .path = "f"}, errors)->text;
  } catch (const InvalidProgram& invalid) {
    return format_diagnostics(*invalid.source, invalid.errors);
  }
}

TEST(Decoding, TakesUtf16OfEitherOrder) {
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(decoded(utf16(u"\uFEFF# \U0001F600\r\n", big_endian)), "# \xF0\x9F\x98\x80\r\n");
  }
}

TEST(Decoding, NamesTheLineOfABadByte) {
  EXPECT_THAT(decoded("#\n#\n# caf\xE9\n"), HasSubstr("f:3:6: the byte 0xe9"));
  EXPECT_THAT(decoded("#\n# \xC0\x80"), HasSubstr("f:2:3:"));
  EXPECT_THAT(decoded(utf16(u"\uFEFF#\n#\xD800 x", false)), HasSubstr("f:2:2:"));
  EXPECT_THAT(decoded(utf16(u"\uFEFF#\n", false) + "#"), HasSubstr("f:2:1:"));
}

TEST(Names, DerivedNodesShowTheirSourceAndAvoidEveryName) {
  Program program = read_program("%x = alloc 2 dtype=i32\n%x_at = range 2\n");
  Graph& graph = program.graph;
  const NodeId x = program.node_of_statement[0];
  graph.set_origin(Origin{0}.derived());
  const NodeId view = graph.view(x, program.node_of_statement[1], {});
  graph.set_origin(Origin{0}.derived("acc"));
  const NodeId first = graph.alloc(DType::I32, 1);
  const NodeId second = graph.alloc(DType::I32, 1);
  const std::vector<std::string> names = name_nodes(program);
  EXPECT_THAT((std::vector{names[x], names[view], names[first], names[second]}),
              ElementsAre("x", "x_at_1", "x_acc", "x_acc_1"));
}

TEST(Names, OnlyTheProgramsOutputIsAValueCalledOut) {
  const Program merged = read_program("%p = param 0 dtype=i32\n%a = neg %p\n%out = mul %p -1\n");
  EXPECT_EQ(name_nodes(merged)[merged.out], "out");
  const Program looped = read_program("%i = range 2\n%out = add %i 1\n");
  EXPECT_EQ(name_nodes(looped)[looped.node_of_statement[1]], "out_1");
  const Program asserted = read_program("%out = assert 1 1\n");
  EXPECT_EQ(name_nodes(asserted)[asserted.asserts[0]], "out");
}

}  // namespace
}  // namespace uir
