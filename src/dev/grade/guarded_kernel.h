// Builds and runs C that may crash, hang or stray outside its buffers. Each fault is thrown as a
// Finding.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "dev/grade/judge.h"
#include "run/interpreter.h"
#include "support/scratch.h"

namespace uir {

// An optimizer may drop a stray read whose value is masked, so one build has none.
inline constexpr std::array kOptimizationLevels{"-O2", "-O0"};

class GuardedKernel {
 public:
  // Builds with the grader's flags and then `flags`. The program must outlive this.
  GuardedKernel(std::string code, const Program& program, std::vector<std::string> flags,
                JudgeOptions options);

  // Calls it twice in a child: first with each buffer's end against an unreadable page, then with
  // its start. Returns the buffers that the first call left, followed by those of the second.
  std::vector<Tensor> run(double seconds, const RunInputs& inputs = {}) const {
    return time(seconds, inputs).buffers;
  }
  struct Timed {
    std::vector<Tensor> buffers;
    double seconds;  // of the first call
  };
  Timed time(double seconds, const RunInputs& inputs = {}) const;

 private:
  Ended build(const std::string& library, const std::vector<std::string>& checks) const;
  std::string gist(const std::string& errors, std::string_view label) const;
  std::string explain_trap(double seconds, const RunInputs& inputs) const;
  std::string path(const std::string& name) const { return folder_.path() + "/" + name; }

  std::string code_;
  const Program& program_;
  std::vector<std::string> flags_;
  JudgeOptions options_;
  ScratchFolder folder_;
};

}  // namespace uir
