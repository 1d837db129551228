// Each stage prints its program and the next reads that text, exactly as in a pipe. So the page
// shows what the tools would print, and every row knows its statement's type and origin.
#include "dev/view/stages.h"

#include <utility>

#include "lang/check/check.h"

namespace uir {
namespace {

// A valid program need not have any C: it may store a param that no call binds.
Listing list_rendered(Program program, const RenderOptions& options) {
  const std::shared_ptr<const Source> source = program.source;
  try {
    return list_c(render(std::move(program), options).c);
  } catch (const InvalidInput& error) {
    const std::string why = format_diagnostics(*source, Diagnostics{diagnostic_of(error)});
    return {.rows = {{.text = "/* There is no C for this program. */", .number = 1}},
            .messages = {{0, Severity::Error, why}}};
  }
}

}  // namespace

Stage source_stage(Listing listing) {
  return {"source", "The program as it was written.", std::move(listing)};
}

std::vector<Stage> run_stages(Program program, const Diagnostics& warnings,
                              const RenderOptions& options, std::string_view last) {
  std::vector<Stage> stages;
  stages.push_back(source_stage(list_program(program, warnings)));
  for (const Pass& pass : all_passes()) {
    if (stages.back().name == last) break;
    Remarks remarks;
    program = read_program(pass.run(std::move(program), options, &remarks));
    stages.push_back({pass.name, pass.job, list_program(program), std::move(remarks)});
  }
  if (stages.back().name != last) {
    stages.push_back({"c", "Each loop becomes a for, and upcast loops become vector code.",
                      list_rendered(std::move(program), options)});
  }
  return stages;
}

}  // namespace uir
