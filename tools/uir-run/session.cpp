#include "session.h"

#include <chrono>
#include <cstdio>

#include <fmt/core.h>

#include "buffer_files.h"
#include "check/check.h"
#include "report.h"

namespace uir {
namespace {

class Session {
 public:
  Session(const Program& program, const SessionOptions& options)
      : program_(program),
        options_(options),
        saves_(buffer_files(program, "--save", options.saves)),
        shown_(nodes_named(program, options.shows)),
        interpreter_(program, shown_),
        report_(options.max_elements) {
    for (const BufferFile& file : buffer_files(program, "--load", options.loads)) {
      inputs_.buffers[file.buffer] = file.load(program);
    }
  }

  // The asserts and --show see the last step, so they can speak of a model that has been trained.
  Verdict run() {
    run_kernel(options_.steps - 1);
    Verdict verdict = interpreter_.check_asserts(inputs_);
    for (size_t i = 0; i < shown_.size(); ++i) {
      report_.add_trips(options_.shows[i], interpreter_, shown_[i], inputs_);
    }
    if (options_.print || options_.time || !saves_.empty()) {
      run_kernel(1);
      hand_over_buffers();
    }
    return verdict;
  }

  const std::string& output() const { return report_.text(); }

 private:
  void run_kernel(int64_t steps) {
    const auto start = std::chrono::steady_clock::now();
    for (int64_t step = 0; step < steps; ++step) {
      std::vector<Tensor> buffers = interpreter_.final_buffers(inputs_);
      for (size_t i = 0; i < buffers.size(); ++i) inputs_.buffers[i] = std::move(buffers[i].bits);
    }
    kernel_time_ += std::chrono::steady_clock::now() - start;
  }

  void hand_over_buffers() {
    std::vector<Tensor> contents;
    for (NodeId buffer : program_.buffers) {
      const Node& node = program_.graph[buffer];
      contents.push_back({node.dtype, {node.size()}, std::move(inputs_.buffers[contents.size()])});
      if (options_.print) report_.add_value(source_name(program_, node.origin), contents.back());
    }
    for (const BufferFile& file : saves_) file.save(contents[file.buffer]);
    if (options_.time) {
      fmt::print(stderr, "{}",
                 timing_line(kernel_time_.count(), options_.steps, work_of(program_)));
    }
  }

  const Program& program_;
  const SessionOptions& options_;
  std::vector<BufferFile> saves_;
  std::vector<NodeId> shown_;
  Interpreter interpreter_;
  Report report_;
  RunInputs inputs_;
  std::chrono::duration<double> kernel_time_{};
};

}  // namespace

int run_session(const Program& program, const SessionOptions& options, const cli::Tool& tool) {
  if (options.steps < 1) throw UsageError("--steps must be at least 1");
  if (options.saves.empty() && options.shows.empty() && !options.print && !options.time) {
    tool.warn(program, warn_if_no_asserts(program));
  }
  Session session(program, options);
  Verdict verdict;
  try {
    verdict = session.run();
  } catch (const RuntimeError&) {
    tool.write(session.output());  // what came before the error helps to explain it
    throw;
  }
  tool.write(session.output());
  if (verdict.kind == Verdict::Kind::Error) throw RuntimeError(verdict.origin, verdict.explanation);
  if (verdict.holds()) return cli::kOk;
  fmt::print(stderr, "assert failed: %{}\n  at {}\n{}", verdict.name,
             location_of(*program.source, verdict.origin.statement), verdict.explanation);
  return cli::kDiffers;
}

}  // namespace uir
