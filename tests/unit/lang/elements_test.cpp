// NumPy's own files are read and written in tests/cli/run-files.bats. These are damaged ones.
#include "lang/data/elements.h"

#include <gmock/gmock.h>

#include "support/sha256.h"

namespace uir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string npy(std::string_view dict, std::string_view elements = "\1\1") {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dict.size()) + '\0' +
         std::string(dict) + std::string(elements);
}

std::string refusal(std::string_view bytes) {
  try {
    from_npy(bytes, DType::Bool, 2);
  } catch (const BadData& fault) {
    return fault.what();
  }
  return "accepted";
}

TEST(Sha256, GivesTheStandardsExample) {
  EXPECT_EQ(sha256_of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Raw, IsLittleEndianWithAByteForABool) {
  EXPECT_THAT(from_raw("\1\2\3\4", DType::I32, 1), ElementsAre(0x04030201));
  EXPECT_EQ(to_raw(std::vector<uint32_t>{1, 0}, DType::Bool), std::string("\1\0", 2));
  EXPECT_THROW(from_raw("\1\2", DType::Bool, 2), BadData);
  EXPECT_THROW(from_raw("\1\2\3", DType::I32, 1), BadData);
}

TEST(Npy, TakesAnySpellingOfTheHeader) {
  EXPECT_EQ(refusal(npy(R"({"shape":(1L,2L),"fortran_order":False,"descr":"|b1"})")), "accepted");
}

TEST(Npy, TakesAnySpellingOfADtype) {
  const auto one_of = [](const std::string& descr, std::string_view bytes, DType dtype) {
    const std::string dict = "{'descr': '" + descr + "', 'fortran_order': False, 'shape': ()}";
    return from_npy(npy(dict, bytes), dtype, 1).front();
  };
  for (const char* descr : {"|b1", "<b1", ">b1", "b1", "?", "bool"}) {
    EXPECT_EQ(one_of(descr, "\1", DType::Bool), 1) << descr;
  }
  for (const char* descr : {"<f4", "=f4", "|f4", "f4", "f", "float32"}) {
    EXPECT_EQ(one_of(descr, "\1\2\3\4", DType::F32), 0x04030201) << descr;
  }
  EXPECT_EQ(one_of(">i", "\1\2\3\4", DType::I32), 0x01020304);
}

TEST(Npy, EveryTruncationIsRefused) {
  const std::string whole = to_npy(std::vector<uint32_t>{0, 1}, DType::Bool);
  EXPECT_THAT(from_npy(whole, DType::Bool, 2), ElementsAre(0, 1));
  for (size_t length = 0; length < whole.size(); ++length) {
    EXPECT_NE(refusal(whole.substr(0, length)), "accepted") << length;
  }
}

TEST(Npy, SaysWhatIsWrong) {
  const auto with = [](const std::string& descr, const std::string& shape) {
    return refusal(npy("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}"));
  };
  EXPECT_THAT(with("'<f8'", "(2,)"), HasSubstr("holds float64, but bool[2] needs bool"));
  EXPECT_THAT(with("'|O'", "(2,)"), HasSubstr("holds '|O'"));
  EXPECT_THAT(with("[('x', '<f4')]", "(2,)"), HasSubstr("named fields"));
  EXPECT_THAT(with("'|b1'", "(0, 5)"), HasSubstr("holds 0 elements"));
  EXPECT_THAT(with("'|b1'", "(4294967296, 4294967296)"), HasSubstr("holds at least"));
  EXPECT_THAT(with("'|b1'", "(-2,)"), HasSubstr("damaged"));
  EXPECT_THAT(refusal(npy("{'descr': '|b1'}")), HasSubstr("damaged"));
}

}  // namespace
}  // namespace uir
