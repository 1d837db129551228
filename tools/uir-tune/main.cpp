#include <filesystem>

#include <fmt/core.h>

#include "driver/buffer_files.h"
#include "ir/error.h"
#include "report.h"
#include "support/interrupts.h"

namespace uir::tuner {
namespace {

struct TuneOptions {
  PassOptions passes;
  double seconds = 60;
  size_t seed = 1;
  std::vector<std::string> loads;
};

std::optional<tiler::ScheduleFile> file_to_resume(const std::string& path) {
  std::error_code is_absent;
  if (path == "-" || !std::filesystem::is_regular_file(path, is_absent) ||
      std::filesystem::is_empty(path))
    return std::nullopt;
  return tiler::read_schedules(read_file(path), path);
}

std::string new_preamble(const Subject& subject, const RenderOptions& options) {
  return fmt::format("{}# Tuned for --target={}{}{}\n", tiler::print_schedules({}),
                     subject.machine().target, options.fast_math ? " --fast-math" : "",
                     options.threads ? " --threads" : "");
}

int tune(cli::Tool& tool, const TuneOptions& options) {
  const Program program = tool.read_program();
  RunInputs inputs;
  for (const BufferFile& file : files_to_load(program, options.loads))
    inputs.buffers[file.buffer] = file.load(program);
  const Subject subject(program, options.passes);
  const std::optional<tiler::ScheduleFile> old = file_to_resume(tool.output());
  const std::string preamble =
      old ? preamble_of(*old) : new_preamble(subject, options.passes.render);
  const Entries start = old ? subject.following(*old) : subject.chosen_by(subject.machine());
  if (start.empty()) {
    tool.note("this program has no kernels to tune; `mlc.sh render --explain` says why");
    tool.write(preamble);
    return cli::kOk;
  }

  const Track track(program, std::move(inputs), !options.passes.render.fast_math);
  Search search(subject, track, start, options.seed, show);
  catch_interrupts();
  try {
    search.run(options.seconds);
    const Outcome outcome = search.finish();
    clear_progress();
    fmt::print(stderr, "{}", table_of(outcome));
    tool.write(file_of(preamble, commented(outcome.changes, &outcome.times)));
    return cli::kOk;
  } catch (const Interrupted&) {
    clear_progress();
    tool.write(file_of(preamble, commented(search.so_far(), nullptr)));
    tool.note("interrupted: this is the best so far, and the same command goes on from it");
    return kInterruptedStatus;
  }
}

}  // namespace
}  // namespace uir::tuner

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool(
      {.name = "uir-tune",
       .summary = "search for faster schedules, by timing them on this machine",
       .example = "uir-tune examples/gemm.uir --seconds=30 -o gemm.schedule\n"
                  "mlc.sh render examples/gemm.uir --schedule=gemm.schedule -o gemm.c",
       .details =
           "It starts from the schedules in -o FILE if there are any, and else from the "
           "compiler's own. Candidates are built by $CC. Ctrl-C writes the best so far. Give "
           "it the options that you will render with."});
  tuner::TuneOptions options;
  tool.option("seconds", "S", options.seconds, "search for about this long (default: 60)");
  tool.option("seed", "N", options.seed, "try other candidates (default: 1)");
  tool.input_file("load", "NAME=FILE", options.loads,
                  "give a buffer its contents (default: its data, or else random values)");
  cli::add_choice_options(tool, options.passes.render);
  cli::add_rule_options(tool, options.passes);
  return tool.run(argc, argv, [&] {
    options.passes.read_files();
    try {
      return tuner::tune(tool, options);
    } catch (const BuildError& error) {
      throw InvalidInput({}, "", error.what());
    }
  });
}
