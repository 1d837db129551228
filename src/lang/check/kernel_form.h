// The programs that the course's render-cuda takes: all their work is in kernels.
#pragma once

#include "ir/program.h"

namespace uir {

// Judges what the buffers need, with nothing folded. The program has no calls. Throws
// InvalidProgram.
void require_kernel_form(const Program& program);

}  // namespace uir
