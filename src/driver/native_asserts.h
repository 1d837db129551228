// Checks asserts at native speed, by a kernel that stores both sides of each into a new buffer.
#pragma once

#include <optional>

#include "driver/pass_options.h"
#include "run/interpreter.h"

namespace uir {

// How many asserts hold before one fails. There is no answer where only the interpreter is sure of
// the verdict, as after a runtime error, or where it is the quicker of the two.
std::optional<size_t> asserts_that_hold_natively(const Program& program, const RunInputs& inputs,
                                                 PassOptions options);

}  // namespace uir
