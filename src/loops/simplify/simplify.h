// Applies rewrite rules to a program until none is left to apply.
//
// A program with memory is first placed (loops/nest/parts.h), so that no rewrite can move a
// load or a store. The result keeps the buffers, the asserts and %out, and means the same wherever
// the input has no runtime error. Without memory, it has no more ops than the input with its calls
// inlined.
#pragma once

#include <vector>

#include "ir/program.h"
#include "loops/simplify/rewriter.h"
#include "loops/simplify/rule_set.h"

namespace uir {

struct SimplifyOptions {
  std::vector<Rule> rules = built_in_rules();
  bool only_out = false;  // insist on %out; drop the asserts, and the buffers if it needs none
  Observers observers;
};

Program simplify(Program program, SimplifyOptions options = {});

}  // namespace uir
