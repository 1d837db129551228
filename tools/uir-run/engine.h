// The two ways to run a program, behind one interface. Each holds the buffers between steps.
#pragma once

#include <memory>

#include "driver/pass_options.h"
#include "run/interpreter.h"

namespace uir {

class Engine {
 public:
  virtual ~Engine() = default;

  // Runs the kernel `count` times, and returns the seconds that the kernel itself took.
  virtual double step(int64_t count) = 0;
  // What the next step would start from.
  virtual const RunInputs& state() = 0;
  // On that state.
  virtual Verdict check_asserts() = 0;
  // Only after a step: what --save-schedule writes.
  virtual std::string schedules() const { return ""; }
  // Only after a step: what a profile needs.
  virtual std::vector<KernelFacts> kernels() const { return {}; }
  // Only after a step. `buffer` is a position in Program::buffers.
  virtual Bits contents(size_t buffer) const = 0;
};

std::unique_ptr<Engine> interpreting_engine(Interpreter& interpreter, RunInputs start);

// It still needs the interpreter, for the verdicts that C cannot give and to explain a failure.
std::unique_ptr<Engine> native_engine(Interpreter& interpreter, RunInputs start,
                                      const Program& program, const PassOptions& options);

}  // namespace uir
