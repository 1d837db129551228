#include "dev/view/stages.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "driver/pipeline.h"

namespace uir {
namespace {

// A valid program need not have any C: it may store a param that no call binds.
Listing list_rendered(Program program, const PassOptions& options, std::string_view language) {
  try {
    return list_c(run_emitter(std::move(program), options));
  } catch (const InvalidProgram& error) {
    const std::string why = format_diagnostics(*error.source, error.errors);
    return {.rows = {{.text = fmt::format("/* There is no {} for this program. */", language),
                      .number = 1}},
            .messages = {{0, Severity::Error, why}}};
  }
}

Stage code_stage(Program program, const PassOptions& options) {
  if (options.render.target_for(program.header).is_gpu) {
    return {"cuda", "Each global loop becomes a kernel, and each local loop its threads.",
            list_rendered(std::move(program), options, "CUDA")};
  }
  return {"c", "Each loop becomes a for, and upcast loops become vector code.",
          list_rendered(std::move(program), options, "C")};
}

std::string as_sentence(std::string_view words) {
  return fmt::format("{}{}.", absl::ascii_toupper(words.front()), words.substr(1));
}

}  // namespace

Stage source_stage(Listing listing) {
  return {"source", "The program as it was written.", std::move(listing)};
}

std::vector<Stage> run_stages(Program program, const Diagnostics& warnings,
                              const PassOptions& options, std::string_view last) {
  std::vector<Stage> stages;
  stages.push_back(source_stage(list_program(program, warnings)));
  if (last == stages.back().name) return stages;
  program = run_passes(std::move(program), options, [&](const Pass& pass, PassResult& result) {
    if (!result.note.empty()) result.remarks.push_back({0, "note:", result.note});
    stages.push_back({pass.name, as_sentence(pass.summary), list_program(result.program),
                      std::move(result.remarks), std::move(result.schedules)});
    return pass.name != last;
  });
  if (stages.back().name != last) {
    if (last != "c") throw UsageError(fmt::format("-O0 leaves out {}", last));
    stages.push_back(code_stage(std::move(program), options));
  }
  return stages;
}

}  // namespace uir
