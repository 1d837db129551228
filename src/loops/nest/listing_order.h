// The order and indentation in which uir-linearize prints a program.
#pragma once

#include "lang/text/print.h"

namespace uir {

// The program with its calls inlined, and still valid as text.
Program inlined_for_listing(Program program);

// Every node: those that run, in the order in which they do, and then those that never run.
PrintOptions in_execution_order(const Program& program);

}  // namespace uir
