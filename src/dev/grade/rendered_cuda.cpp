#include "dev/grade/rendered_cuda.h"

#include <fmt/core.h>

#include "dev/emulator/emulator.h"
#include "dev/grade/rendered.h"

namespace uir {
namespace {

constexpr double kPatience = 3;  // times the limit for one command, as in the course

EmulatorOptions emulator_options(const JudgeOptions& options, bool keeps_contract) {
  return {
      .cxx = options.cxx, .seconds = options.seconds * kPatience, .keeps_contract = keeps_contract};
}

void failing_on_faults(const std::function<void()>& checks) {
  try {
    checks();
  } catch (const CudaFault& fault) {
    fail(fault.summary, fault.details);
  }
}

// Returns the bytes copied. A wrong result is tried again without the garbage, which can both
// cause it and hide a race.
uint64_t compare_run(const EmulatedKernel& kernel, const Program& program,
                     const JudgeOptions& options, double tolerance) {
  const std::vector<Tensor> expected = interpreted_buffers(program, options);
  const Emulated emulated = kernel.run();
  try {
    compare_buffers(program, expected, emulated.buffers, tolerance);
  } catch (const Finding& wrong) {
    compare_buffers(program, expected, kernel.run({}, /*starts_zeroed=*/true).buffers, tolerance);
    fail("the CUDA counts on zeros, but shared memory and allocations start as garbage",
         wrong.details);
  }
  return emulated.bytes_copied;
}

}  // namespace

void check_cuda_test(const std::string& code, const Program& program, const Directives& test,
                     const JudgeOptions& options) {
  failing_on_faults([&] {
    const EmulatedKernel kernel(code, program, emulator_options(options, /*keeps_contract=*/true));
    if (test.speed) throw Finding{.summary = "only built: a test of speed needs a GPU"};
    const uint64_t copied = compare_run(kernel, program, options, 0);
    if (copied <= test.max_copied.value_or(SIZE_MAX)) return;
    fail("UIR_COPY moves too much: copy in only the shards, and copy back only the written ones",
         fmt::format("{} bytes, and the limit is {}", copied, test.max_copied.value_or(0)));
  });
}

void check_cuda_target(const std::string& code, const Program& program, const JudgeOptions& options,
                       double tolerance) {
  failing_on_faults([&] {
    const EmulatedKernel kernel(code, program, emulator_options(options, /*keeps_contract=*/false));
    compare_run(kernel, program, options, tolerance);
  });
}

}  // namespace uir
