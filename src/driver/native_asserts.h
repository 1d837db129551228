// Checks asserts at native speed, by a kernel that stores both sides of each into a new buffer.
#pragma once

#include <optional>

#include "driver/compile.h"
#include "run/interpreter.h"

namespace uir {

// Whether every assert holds. There is no answer where only the interpreter is sure of the verdict,
// as after a runtime error, or where it is the quicker of the two.
std::optional<bool> asserts_hold_natively(const Program& program, const RunInputs& inputs,
                                          NativeOptions options);

}  // namespace uir
