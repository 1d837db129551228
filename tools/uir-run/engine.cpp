#include "engine.h"

#include <chrono>
#include <optional>

#include "driver/native_asserts.h"
#include "driver/native_kernel.h"

namespace uir {
namespace {

template <typename Step>
double seconds_for(int64_t count, Step step) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < count; ++i) step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

RunInputs starting_from(std::vector<Tensor> buffers) {
  RunInputs inputs;
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (!buffers[i].bits.empty()) inputs.buffers[i] = std::move(buffers[i].bits);
  }
  return inputs;
}

class InterpretingEngine : public Engine {
 public:
  InterpretingEngine(Interpreter& interpreter, RunInputs start)
      : interpreter_(interpreter), state_(std::move(start)) {}

  double step(int64_t count) override {
    return seconds_for(count, [&] { state_ = starting_from(interpreter_.final_buffers(state_)); });
  }
  const RunInputs& state() override { return state_; }
  Verdict check_asserts() override { return interpreter_.check_asserts(state_); }
  Bits contents(size_t buffer) const override { return state_.buffers.at(buffer); }

 private:
  Interpreter& interpreter_;
  RunInputs state_;
};

class NativeEngine : public Engine {
 public:
  NativeEngine(Interpreter& interpreter, RunInputs start, const Program& program,
               const PassOptions& options)
      : interpreter_(interpreter), program_(program), options_(options), state_(std::move(start)) {}

  double step(int64_t count) override {
    if (count == 0) return 0;
    if (!kernel_) kernel_.emplace(program_, options_, state_);
    if (!kernel_->may_fail()) state_ = {};
    return seconds_for(count, [&] {
      if (kernel_->step()) {
        ++steps_since_state_;
      } else {
        interpret_failed_step();
      }
    });
  }

  const RunInputs& state() override {
    if (steps_since_state_ > 0) state_ = starting_from(kernel_->contents());
    steps_since_state_ = 0;
    return state_;
  }

  Verdict check_asserts() override {
    if (program_.asserts.empty()) return {};
    const std::optional<size_t> holding = asserts_that_hold_natively(program_, state(), options_);
    if (holding == program_.asserts.size()) return {};
    const Verdict verdict = interpreter_.check_asserts(state());
    return holding && verdict.holds() ? failure_only_in_c(*holding) : verdict;
  }

  std::string schedules() const override { return kernel_->schedules(); }
  std::vector<KernelFacts> kernels() const override { return kernel_->kernels(); }
  Bits contents(size_t buffer) const override { return kernel_->contents(buffer).bits; }

 private:
  Verdict failure_only_in_c(size_t index) const {
    const Origin origin = program_.graph[program_.asserts[index]].origin;
    if (options_.replacements.empty() && options_.rules.files.empty()) {
      throw InternalError(origin, "an assert fails in the C, but holds in the interpreter");
    }
    return {Verdict::Kind::Fails, index, std::string(source_name(program_, origin)),
            "  it holds in the interpreter, so --pass or --rules has changed its meaning\n",
            origin};
  }

  // The step has overwritten what it started from. Running the good steps again brings that back,
  // and costs nothing until there is an error. The interpreter then throws it, unless there is
  // none: --fast-math can round a value out of range.
  void interpret_failed_step() {
    kernel_->restart(state_);
    for (int64_t i = 0; i < steps_since_state_; ++i) kernel_->step();
    state_ = starting_from(interpreter_.final_buffers(state()));
    kernel_->restart(state_);
  }

  Interpreter& interpreter_;
  const Program& program_;
  const PassOptions& options_;
  std::optional<NativeKernel> kernel_;
  RunInputs state_;
  int64_t steps_since_state_ = 0;
};

}  // namespace

std::unique_ptr<Engine> interpreting_engine(Interpreter& interpreter, RunInputs start) {
  return std::make_unique<InterpretingEngine>(interpreter, std::move(start));
}

std::unique_ptr<Engine> native_engine(Interpreter& interpreter, RunInputs start,
                                      const Program& program, const PassOptions& options) {
  return std::make_unique<NativeEngine>(interpreter, std::move(start), program, options);
}

}  // namespace uir
