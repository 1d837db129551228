// A nest becomes C11, in three parts. prepare/ makes every decision, as values. print/ turns
// statements and expressions into text, and c/ is what is particular to a C file.
#pragma once

#include <string>

#include "loops/nest/decision.h"
#include "loops/nest/nest.h"
#include "loops/nest/target.h"

namespace uir {

struct EmitOptions {
  Target target = target_named("native");
  std::string name = "kernel";
  // Also define NAME_with_scratch(void *scratch, buffers...) and NAME_scratch_bytes().
  bool reentrant = false;
  bool fast_math = false;        // fuse the multiply-adds of sums and of math recipes
  bool openmp = false;           // run thread loops with OpenMP instead of uir_parallel_for
  bool line_directives = false;  // tie each line to the .uir with #line
  bool explains = false;         // fill EmittedC::decisions
};

struct EmittedC {
  std::string code;
  std::string header;  // declares the entry points, for C and C++
  // For each line of `code`, the line of the user's file that it came from, or 0.
  std::vector<uint32_t> source_lines;
  std::vector<Decision> decisions;
};

// The nest must have no tensor ops. Only what the buffers need is emitted.
EmittedC emit_c(const Nest& nest, const EmitOptions& options);

}  // namespace uir
