// Runs CUDA without a GPU: that of `render-cuda`, or of `render --target=cuda`.
//
// The system's C++ compiler builds it, after harness.inc, into a shared library. A child process
// loads that, and plays the devices for it (machine.h).
//
//   emulate(render(copy_of(program), {.target = "cuda"}).code, program)
//       == Interpreter(program).final_buffers()
#pragma once

#include <string>
#include <vector>

#include "dev/emulator/block.h"
#include "dev/emulator/fault.h"
#include "run/interpreter.h"
#include "support/process.h"
#include "support/scratch.h"

namespace uir {

struct EmulatorOptions {
  std::string cxx;      // shell words; empty for $CXX, or else c++
  double seconds = 0;   // for the build, and for each run; 0 is no limit
  std::string weights;  // EmittedC::weights, if they are apart
  bool traps_undefined_behavior = true;
  bool keeps_contract = false;  // `kernel` has C++ linkage, and no const parameter
};

struct Emulated {
  std::vector<Tensor> buffers;  // as Interpreter::final_buffers gives them
  uint64_t bytes_copied = 0;
};

// Everything here throws CudaFault, or UsageError if the C++ compiler cannot be started.
class EmulatedKernel {
 public:
  // Builds it. The program must outlive this.
  EmulatedKernel(std::string code, const Program& program, EmulatorOptions options = {});

  // Runs it with blocks and threads in rising order, and then in falling order. Both must leave
  // the same buffers. Shared memory and allocations start as garbage, unless `starts_zeroed`.
  Emulated run(const RunInputs& inputs = {}, bool starts_zeroed = false) const;

 private:
  Ended build(const std::string& library, const std::vector<std::string>& flags) const;
  Emulated run_once(const std::string& library, const RunInputs& inputs, emulator::Order order,
                    char garbage) const;
  std::string explain_trap(const RunInputs& inputs, emulator::Order order, char garbage) const;
  std::string path(const std::string& name) const { return folder_.path() + "/" + name; }

  std::string code_;
  const Program& program_;
  EmulatorOptions options_;
  ScratchFolder folder_;
};

// The buffers that the CUDA leaves.
std::vector<Tensor> emulate(std::string code, const Program& program, const RunInputs& inputs = {},
                            EmulatorOptions options = {});

}  // namespace uir
