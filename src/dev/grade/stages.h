// Takes a test through our own passes, as the pipe would, and compares each with the test.
#pragma once

#include "dev/grade/judge.h"

namespace uir {

// Throws a Finding that names the first pass at fault.
void check_stages(const Input& test, const JudgeOptions& options);

}  // namespace uir
