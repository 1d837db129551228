// What the 10-411 grader asks of a test, beyond being a valid program: one assert that everything
// feeds, and in week 1, budgets on its size and cost. Only uir-outcome applies these.
#pragma once

#include "lang/check/check.h"

namespace uir {

struct OverBudget : InvalidProgram {
  using InvalidProgram::InvalidProgram;
};

// Throws OverBudget or InvalidProgram, whichever the course's order of checks meets first.
Program read_test_file(Input input, const CheckOptions& options = {});

}  // namespace uir
