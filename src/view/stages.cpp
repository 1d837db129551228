// Each stage prints its program and the next reads that text, exactly as in a pipe. So the page
// shows what the tools would print, and every row knows its statement's type and origin.
#include "view/stages.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "check/check.h"
#include "nest/delinearize.h"
#include "nest/linearize.h"
#include "nest/listing_order.h"
#include "rangeify/rangeify.h"
#include "rewrite/simplify.h"
#include "text/print.h"

namespace uir {
namespace {

using Remarks = std::vector<Remark>;

Remarks remarks_of(const Program& program, const std::vector<Decision>& decisions) {
  Remarks remarks;
  for (const Decision& decision : decisions) {
    remarks.push_back({source_line(program, decision.origin),
                       fmt::format("%{}", source_name(program, decision.origin)), decision.text});
  }
  std::ranges::stable_sort(remarks, {}, &Remark::origin);
  return remarks;
}

std::string run_desugar(Program&& program, const RenderOptions& /*options*/, Remarks& /*remarks*/) {
  return print_program(program);
}

std::string run_simplify(Program&& program, const RenderOptions& /*options*/, Remarks& remarks) {
  const Program names = program.sibling();
  SimplifyOptions options;
  options.observers.on_rewrite = [&](const Rewrite& rewrite) {
    remarks.push_back({source_line(names, rewrite.origin), rewrite.rule,
                       fmt::format("{} → {}", rewrite.before, rewrite.after)});
  };
  return print_program(simplify(std::move(program), std::move(options)));
}

std::string run_rangeify(Program&& program, const RenderOptions& /*options*/, Remarks& remarks) {
  Nest nest = linearize(std::move(program));
  remarks = remarks_of(nest.program, rangeify(nest));
  return print_program(delinearize(nest));
}

std::string run_tile(Program&& program, const RenderOptions& options, Remarks& remarks) {
  const Tuned tuned = tune(linearize(std::move(program)), options);
  remarks = remarks_of(tuned.nest.program, tuned.decisions);
  if (!tuned.note.empty()) remarks.push_back({0, "note:", tuned.note});
  return print_program(delinearize(tuned.nest));
}

std::string run_linearize(Program&& program, const RenderOptions& /*options*/,
                          Remarks& /*remarks*/) {
  const Program inlined = inlined_for_listing(std::move(program));
  return print_program(inlined, in_execution_order(inlined));
}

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

struct Pass {
  std::string_view name;
  std::string_view job;
  std::string (*run)(Program&&, const RenderOptions&, Remarks&);
};

constexpr auto kPasses = std::to_array<Pass>({
    {"desugar", "Sugar and gradients become core ops.", run_desugar},
    {"simplify", "Rewrite rules run until none applies.", run_simplify},
    {"rangeify", "Tensor ops become scalar loops and index arithmetic.", run_rangeify},
    {"tile", "Loops are reordered, blocked and marked for vectors.", run_tile},
    {"linearize", "Statements are put in the order in which they run.", run_linearize},
});

}  // namespace

Stage source_stage(Listing listing) {
  return {"source", "The program as it was written.", std::move(listing)};
}

std::vector<Stage> run_stages(Program program, const Diagnostics& warnings,
                              const RenderOptions& options, std::string_view last) {
  std::vector<Stage> stages;
  stages.push_back(source_stage(list_program(program, warnings)));
  for (const Pass& pass : kPasses) {
    if (stages.back().name == last) break;
    Remarks remarks;
    program = read_program(pass.run(std::move(program), options, remarks));
    stages.push_back({pass.name, pass.job, list_program(program), std::move(remarks)});
  }
  if (stages.back().name != last) {
    stages.push_back({"c", "Each loop becomes a for, and upcast loops become vector code.",
                      list_rendered(std::move(program), options)});
  }
  return stages;
}

}  // namespace uir
