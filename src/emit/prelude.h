// What comes before the kernel in the C: headers, pragmas, vector types, and the helpers in use.
#pragma once

#include <string>

#include "emit/code.h"
#include "emit/emit.h"

namespace uir::emit {

// f32x8, i32x8. Bools use the integer type.
std::string vector_type(DType dtype, const Target& target);

// All that must come before `plain_code`. That includes `vector_code`, the functions that need
// vector types, which is left out for compilers and CPUs that cannot have the target's.
Code prelude(const Code& plain_code, const Code& vector_code, const EmitOptions& options);

}  // namespace uir::emit
