// What the 10-411 grader asks of a test, beyond being a valid program: one assert that everything
// feeds, and in week 1, budgets on its size and cost. Only uir-outcome enforces these.
#pragma once

#include "lang/check/check.h"

namespace uir {

struct OverBudget : InvalidProgram {
  using InvalidProgram::InvalidProgram;
};

// Throws OverBudget or InvalidProgram, whichever the course's order of checks meets first.
Program read_test_file(Input input, const CheckOptions& options = {});

// Why a valid 10-411 program is no test, budgets apart. It must be as checking left it.
Diagnostics broken_test_rules(const Program& program);

// Whether a valid program's text has one assert, last, that all its statements feed.
bool has_form_of_a_test(const Source& source);

}  // namespace uir
