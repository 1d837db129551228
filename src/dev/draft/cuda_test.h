// What the course's rules say about a program as a test of render-cuda.
#pragma once

#include <cstdint>
#include <string>

#include "ir/program.h"

namespace uir {

// The diagnostic that render-cuda gives a valid program, or nothing if it is in kernel form.
std::string why_not_kernel_form(const Program& program);

// The N of `# cuda copy: N`: each device loop moves each device's shard, or whole copy, of each
// buffer that it touches, and moves the written ones back. It shares no code with the emitter.
int64_t copy_limit(const Program& program);

constexpr std::string_view kCudaRefusal = "cuda: invalid";
// The opening comment that suits a valid program, without its #.
std::string cuda_directive_for(const Program& program);

}  // namespace uir
