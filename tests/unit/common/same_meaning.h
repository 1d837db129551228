// Judges a pass by the interpreter, on the text that it prints.
#pragma once

#include <string>

#include <gtest/gtest.h>

#include "dev/equiv/compare.h"
#include "lang/check/check.h"
#include "lang/text/print.h"
#include "loops/nest/delinearize.h"

namespace uir {

inline std::string text_of(const Nest& nest) { return print_program(delinearize(nest)); }

inline testing::AssertionResult agree(Comparer comparer) {
  const Comparison comparison = comparer.compare();
  if (comparison.difference) return testing::AssertionFailure() << comparison.difference->text;
  if (comparison.trials == 0) return testing::AssertionFailure() << "no input ran to the end";
  return testing::AssertionSuccess();
}

inline testing::AssertionResult same_meaning(const std::string& before, const std::string& after,
                                             double tolerance = 0) {
  const Program first = read_program(before);
  const Program second = read_program(after);
  return agree({first, second, {.asserts = true, .tolerance = tolerance, .trials = 4}});
}

// How many statements have this op.
inline int count_of(const std::string& text, const std::string& op) {
  int count = 0;
  const std::string needle = "= " + op + " ";
  for (size_t at = text.find(needle); at != std::string::npos; at = text.find(needle, at + 1))
    ++count;
  return count;
}

}  // namespace uir
