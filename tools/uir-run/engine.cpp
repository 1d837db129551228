#include "engine.h"

#include <chrono>
#include <optional>

#include <fmt/core.h>

#include "driver/cli/crash.h"
#include "driver/hazards.h"
#include "driver/native_asserts.h"
#include "ir/copy.h"
#include "lang/text/diagnostic.h"
#include "run/native/native_run.h"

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
  for (size_t i = 0; i < buffers.size(); ++i) inputs.buffers[i] = std::move(buffers[i].bits);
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
               const NativeOptions& options, const cli::Tool& tool)
      : interpreter_(interpreter),
        program_(program),
        options_(options),
        tool_(tool),
        state_(std::move(start)) {}

  double step(int64_t count) override {
    if (count == 0) return 0;
    if (!compiled_) {
      compiled_.emplace(Compiled{compile(copy_of(program_), options_), {program_, state()}});
      beware_of_runtime_errors();
    }
    state_ = {};
    state_is_stale_ = true;
    return seconds_for(count, [&] { compiled_->kernel(compiled_->buffers.pointers()); });
  }

  const RunInputs& state() override {
    if (state_is_stale_) state_ = starting_from(compiled_->buffers.contents());
    state_is_stale_ = false;
    return state_;
  }

  Verdict check_asserts() override {
    if (program_.asserts.empty()) return {};
    const std::optional<bool> all_hold = asserts_hold_natively(program_, state(), options_);
    if (all_hold == true) return {};
    Verdict verdict = interpreter_.check_asserts(state());
    if (all_hold == false && verdict.holds()) {
      throw InternalError({}, "an assert fails in the C, but holds in the interpreter");
    }
    return verdict;
  }

  Bits contents(size_t buffer) const override { return compiled_->buffers.contents(buffer).bits; }

 private:
  struct Compiled {
    LoadedKernel kernel;
    NativeBuffers buffers;
  };

  // If the kernel may have a runtime error, then a crash is the program's fault and not ours.
  void beware_of_runtime_errors() const {
    const std::optional<Origin> hazard = first_hazard_in_kernel(program_);
    if (!hazard) return;
    const std::string place = location_of(*program_.source, hazard->statement);
    tool_.note(fmt::format("{}: a runtime error is possible here, and --native would not detect it",
                           place));
    cli::on_crash(fmt::format("invalid: {}: the kernel crashed, probably on a runtime error; run "
                              "it without --native to see which\n",
                              place),
                  "", cli::kInvalid);
  }

  Interpreter& interpreter_;
  const Program& program_;
  const NativeOptions& options_;
  const cli::Tool& tool_;
  std::optional<Compiled> compiled_;
  RunInputs state_;
  bool state_is_stale_ = false;
};

}  // namespace

std::unique_ptr<Engine> interpreting_engine(Interpreter& interpreter, RunInputs start) {
  return std::make_unique<InterpretingEngine>(interpreter, std::move(start));
}

std::unique_ptr<Engine> native_engine(Interpreter& interpreter, RunInputs start,
                                      const Program& program, const NativeOptions& options,
                                      const cli::Tool& tool) {
  return std::make_unique<NativeEngine>(interpreter, std::move(start), program, options, tool);
}

}  // namespace uir
