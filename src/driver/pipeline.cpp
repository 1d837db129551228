#include "driver/pipeline.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "lang/check/check.h"
#include "support/process.h"

namespace uir {
namespace {

constexpr std::string_view kEmitter = "emit-c";

// An origin means something only beside its own text, which the caller does not have.
template <typename Work>
auto blaming(const std::shared_ptr<const Source> source, const Work& work) {
  try {
    return work();
  } catch (const InvalidInput& error) {
    throw InvalidProgram(source, {diagnostic_of(error)});
  } catch (const InternalError& error) {
    if (error.origin.statement == kNoStatement) throw;
    throw InternalError(
        {}, fmt::format("{} (at {})", error.what(), location_of(*source, error.origin.statement)));
  }
}

// Nothing if the user has not replaced this stage.
std::optional<std::string> run_replacement(std::string_view stage, const Program& program,
                                           const PassOptions& options) {
  const auto found = options.replacements.find(stage);
  if (found == options.replacements.end()) return std::nullopt;
  const std::string& command = found->second;
  const std::string text = print_source(*program.source, {.was_checked = true});
  Ended ended = run_command({"bash", "-o", "pipefail", "-c", command}, {.input = text});
  fmt::print(stderr, "{}", ended.errors);
  if (ended.exited(0)) return std::move(ended.output);
  fmt::print(stderr, "the {} pass {}: {}\n", stage, ended.describe(), command);
  throw cli::Exit{ended.how == Ended::How::Exited ? ended.code : cli::kInvalid};
}

}  // namespace

void add_pipeline_options(cli::Tool& tool, PassOptions& options) {
  for (const Pass& pass : all_passes()) {
    if (pass.add_options != nullptr) pass.add_options(tool, options);
  }
  tool.option(
      ",O", "0|2", [&](const std::string& level) { options.optimizes = level != "0"; },
      "0 leaves out simplify and tile");
  tool.route_last(cli::Route::Nowhere);
  const auto replace = [&](const std::string& text) {
    const size_t equals = std::min(text.find('='), text.size());
    const std::string stage = text.substr(0, equals);
    if (equals + 1 >= text.size() || (pass_named(stage) == nullptr && stage != kEmitter)) {
      throw UsageError(fmt::format("--pass takes STAGE=CMD, with a STAGE of {}|{}, not '{}'",
                                   pass_choices(), kEmitter, printable(text)));
    }
    options.replacements[stage] = text.substr(equals + 1);
  };
  tool.option("pass", "STAGE=CMD", replace,
              "replace a stage with CMD, which filters stdin to stdout");
  tool.route_last(cli::Route::Nowhere);
}

PassResult run_pass(const Pass& pass, Program program, const PassOptions& options) {
  PassResult result;
  Input printed{.dialect = program.header.dialect, .week = program.header.week};
  if (std::optional<std::string> text = run_replacement(pass.name, program, options)) {
    printed.bytes = std::move(*text);
    printed.is_pipe = true;
  } else {
    result = blaming(program.source, [&] { return pass.run(std::move(program), options); });
    printed.bytes = print_program(result.program, result.order);
  }
  result.program = {};  // reading builds a graph as large
  result.program = read_program(std::move(printed), {.reads_data_files = false});
  return result;
}

Program run_passes(Program program, const PassOptions& options, const AfterPass& after_each) {
  if (!options.optimizes && (options.render.schedule || !options.saved_schedule_file.empty())) {
    throw UsageError("-O0 leaves out tile, which is where schedules are used");
  }
  for (const Pass& pass : all_passes()) {
    if (pass.is_optimization && !options.optimizes) continue;
    PassResult result = run_pass(pass, std::move(program), options);
    const bool goes_on = !after_each || after_each(pass, result);
    program = std::move(result.program);
    if (!goes_on) break;
  }
  return program;
}

EmittedC run_emitter(Program program, const PassOptions& options) {
  if (std::optional<std::string> code = run_replacement(kEmitter, program, options)) {
    return {.code = *code, .source_lines = std::vector<uint32_t>(std::ranges::count(*code, '\n'))};
  }
  return blaming(program.source, [&] { return render(std::move(program), options.render); });
}

}  // namespace uir
