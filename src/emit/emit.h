// A nest becomes C11 or CUDA, in three parts. prepare/ makes every decision, as values. print/
// turns statements and expressions into text, and c/ and cuda/ are what is particular to each kind
// of file.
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
  bool fast_math = false;           // fuse the multiply-adds of sums and of math recipes
  bool openmp = false;              // define uir_parallel_for, with OpenMP
  bool pthreads = false;            // or else with a pool of its own
  bool has_vector_fallback = true;  // for CPUs that have only the next narrower target
  bool line_directives = false;     // tie each line to the .uir with #line
  bool explains = false;            // fill EmittedC::decisions
  bool weights_apart = false;       // the functions take a pointer to EmittedC::weights
  bool computes_weights = true;  // otherwise they are zeros, for a caller who only looks at the C
  bool has_harness = false;  // the course's defines the UIR_ macros, and builds with -fmad=false
  bool profiles = false;     // call uir_tick(n) before the nth top-level loop, and after the last
};

struct KernelFacts {
  std::string name;
  double flops;
  NodeId loop;
};

struct EmittedC {
  std::string code;
  std::string header;  // declares the entry points, for C and C++
  // For each line of `code`, the line of the user's file that it came from, or 0.
  std::vector<uint32_t> source_lines;
  std::vector<Decision> decisions;
  std::string note;                  // what was given up, if anything, for the user
  std::string weights;               // the bytes of their file, if they are apart
  std::vector<KernelFacts> kernels;  // for a profile
};

// The nest must have no tensor ops. Only what the buffers need is emitted, and what needs only
// constants is done here and now.
EmittedC emit_c(const Nest& nest, const EmitOptions& options);

// Work outside kernels, and any kernel that a GPU could not launch, is done by a single thread.
EmittedC emit_cuda(Nest nest, const EmitOptions& options);

}  // namespace uir
