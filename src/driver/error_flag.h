// Turns a program's runtime errors into data. The passes may drop an error and C checks for none,
// but both keep every store.
#pragma once

#include <optional>

#include "ir/program.h"

namespace uir {

// The program's kernel, with no runtime errors and one more buffer: an i32 flag. A run that leaves
// the flag at 0 had no error, and has the original's buffers. Any other needs the interpreter.
// There is no such program if intervals show that the kernel cannot fail.
std::optional<Program> with_error_flag(const Program& program);

// Stores all of `value`, which is outside every loop, in a buffer whose slot follows the others.
void store_in_new_buffer(Program& program, NodeId value);

}  // namespace uir
