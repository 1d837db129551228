#include "session.h"

#include <cstdio>

#include <fmt/core.h>

#include "driver/buffer_files.h"
#include "engine.h"
#include "lang/check/check.h"
#include "lang/check/stale_loads.h"
#include "random_data.h"
#include "report.h"
#include "run/native/gpu.h"
#include "run/native/library.h"
#include "run/native/ticks.h"

namespace uir {
namespace {

bool uses_schedules(const SessionOptions& options) {
  return !options.compiling.schedule_file.empty() || !options.compiling.saved_schedule_file.empty();
}

// Even a run that would only interpret small asserts stops here, lest it seem to have used a GPU.
void require_gpu(const SessionOptions& options) {
  if (options.compiling.render.emit.profiles) {
    throw UsageError("--profile is for C: use --time, or run this under Nsight Systems");
  }
  const std::string missing = missing_for_gpu();
  if (missing.empty()) return;
  fmt::print(stderr, "uir-run: cannot run CUDA: {}\n", missing);
  throw cli::Exit{kNoGpuStatus};
}

class Session {
 public:
  Session(const Program& program, const SessionOptions& options, const cli::Tool& tool)
      : program_(program),
        options_(options),
        tool_(tool),
        saves_(files_to_save(program, options.saves)),
        shown_(nodes_named(program, options.shows)),
        interpreter_(program, shown_),
        report_(options.max_elements) {
    RunInputs start = options.random ? random_data(program) : RunInputs{};
    for (const BufferFile& file : files_to_load(program, options.loads)) {
      start.buffers[file.buffer] = file.load(program);
    }
    engine_ = options.native
                  ? native_engine(interpreter_, std::move(start), program, options.compiling)
                  : interpreting_engine(interpreter_, std::move(start));
  }

  // The asserts and --show see the last step, so they can speak of a model that has been trained.
  Verdict run() {
    double seconds = engine_->step(options_.steps - 1);
    Verdict verdict = engine_->check_asserts();
    for (size_t i = 0; i < shown_.size(); ++i) {
      report_.add_trips(options_.shows[i], interpreter_, shown_[i], engine_->state());
    }
    if (options_.print || options_.time || !saves_.empty() || uses_schedules(options_)) {
      seconds += engine_->step(1);
      hand_over_buffers();
    }
    if (options_.time) {
      fmt::print(stderr, "{}", timing_line(seconds, options_.steps, work_of(program_)));
      fmt::print(stderr, "{}", profile_table(engine_->kernels(), take_seconds_between_ticks()));
    }
    return verdict;
  }

  const std::string& output() const { return report_.text(); }

 private:
  Tensor contents_of(size_t buffer) const {
    const Node& node = program_.graph[program_.buffers[buffer]];
    return {node.dtype, {node.size()}, engine_->contents(buffer)};
  }

  void hand_over_buffers() {
    for (size_t i = 0; options_.print && i < program_.buffers.size(); ++i) {
      if (marks_of(program_.graph, program_.buffers[i]).is_constant) continue;
      const Origin origin = program_.graph[program_.buffers[i]].origin;
      report_.add_value(source_name(program_, origin), contents_of(i));
    }
    for (const BufferFile& file : saves_) {
      tool_.write_to(file.path, file.bytes_for(program_, contents_of(file.buffer)));
    }
    if (const std::string& path = options_.compiling.saved_schedule_file; !path.empty()) {
      tool_.write_to(path, engine_->schedules());
    }
  }

  const Program& program_;
  const SessionOptions& options_;
  const cli::Tool& tool_;
  std::vector<BufferFile> saves_;
  std::vector<NodeId> shown_;
  Interpreter interpreter_;
  Printout report_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace

int run_session(const Program& program, const SessionOptions& options, const cli::Tool& tool) {
  if (options.steps < 1) throw UsageError("--steps must be at least 1");
  if (uses_schedules(options) && !options.native) {
    throw UsageError("a schedule is for compiled code: add --native");
  }
  if (options.compiling.render.emit.profiles && !options.native) {
    throw UsageError("a profile is of compiled code: add --native");
  }
  if (options.native && options.compiling.render.target_for(program.header).is_gpu)
    require_gpu(options);
  if (options.saves.empty() && options.shows.empty() && !options.print && !options.time &&
      !uses_schedules(options)) {
    tool.warn(program, warn_if_no_asserts(program));
  }
  Session session(program, options, tool);
  Verdict verdict;
  try {
    verdict = session.run();
  } catch (const RuntimeError&) {
    tool.write(session.output());  // what came before the error helps to explain it
    throw;
  } catch (const BuildError& error) {
    throw InvalidInput({}, "", error.what());
  }
  tool.write(session.output());
  if (verdict.kind == Verdict::Kind::Error) throw RuntimeError(verdict.origin, verdict.explanation);
  if (verdict.holds()) return cli::kOk;
  fmt::print(stderr, "assert failed: %{}\n  at {}\n{}{}", verdict.name,
             location_of(*program.source, verdict.origin.statement), verdict.explanation,
             hint_on_stale_load(program, verdict.origin.statement));
  return cli::kDiffers;
}

}  // namespace uir
