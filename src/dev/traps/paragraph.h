// Reads the .traps files, which have one paragraph for each mistake:
//
//   trap run render classic: elementwise-ops    its uses, perhaps a dialect, and the rule's anchor
//   > div cuts toward zero                      what a compiler that fails it has forgotten
//   try %i %j: -7 2, 7 -2                       rows of values for its inputs, if it has any
//   {div|mod} %i %j                             statements, as notation.h has them
//
// Braces hold alternatives. A paragraph stands for one copy with the first of each, one with the
// second, and so on.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"

namespace uir {

struct Paragraph {
  using Words = std::vector<std::string>;

  int week = 1;
  Words uses;        // traps.cpp lists them
  std::string rule;  // a link into the docs
  std::string mistake;
  Words inputs;
  std::vector<Words> rows{{}};
  Words lines;
};

// Those of the header's dialect, up to its week.
std::vector<Paragraph> paragraphs_for(const Header& header);

}  // namespace uir
