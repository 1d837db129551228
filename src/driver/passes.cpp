#include "driver/passes.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "loops/nest/listing_order.h"
#include "loops/rangeify/rangeify.h"
#include "loops/simplify/simplify.h"
#include "loops/through_nest.h"

namespace uir {
namespace {

Remarks remarks_of(const Program& program, const std::vector<Decision>& decisions) {
  Remarks remarks;
  for (const Decision& decision : decisions) {
    remarks.push_back({source_line(program, decision.origin),
                       fmt::format("%{}", nest_name(program, decision.origin)), decision.text});
  }
  std::ranges::stable_sort(remarks, {}, &Remark::origin);
  return remarks;
}

// Checking has expanded the sugar already, since validity depends on the expansion.
PassResult run_desugar(Program program, const PassOptions& /*options*/) {
  return {std::move(program)};
}

PassResult run_simplify(Program program, const PassOptions& options) {
  PassResult result;
  const Program names = program.sibling();
  SimplifyOptions run{.rules = options.rules.in_use(), .only_out = options.only_out};
  const Report report(options.reports, program, run);
  if (options.explains) {
    run.observers.on_rewrite = [&](const Rewrite& rewrite) {
      result.remarks.push_back({source_line(names, rewrite.origin), rewrite.rule,
                                fmt::format("{} → {}", rewrite.before, rewrite.after)});
    };
  }
  result.program = simplify(std::move(program), std::move(run));
  result.report = report.summary(result.program);
  return result;
}

PassResult run_rangeify(Program program, const PassOptions& options) {
  PassResult result;
  result.program = through_nest(std::move(program), [&](Nest& nest) {
    const std::vector<Decision> decisions = rangeify(nest);
    if (options.explains) result.remarks = remarks_of(nest.program, decisions);
  });
  return result;
}

PassResult run_tile(Program program, const PassOptions& options) {
  PassResult result;
  std::optional<Tiled> tiled;
  result.program = through_nest(std::move(program), [&](Nest& nest) {
    TiledNest tiling = rangeify_and_tile(std::move(nest), options.render, EmitFrom::PrintedText);
    nest = std::move(tiling.nest);
    tiled = std::move(tiling.tiled);
    result.note = std::move(tiling.note);
    if (options.explains) result.remarks = remarks_of(nest.program, tiled->decisions);
  });
  if (const auto& given = options.render.schedule; !tiled && given && !given->entries.empty()) {
    given->refuse(given->entries.front().line,
                  "no kernel matches: a program whose trip counts vary is not tiled");
  }
  if (!options.saved_schedule_file.empty()) {
    result.schedules = tiler::print_schedules(tiled.value_or(Tiled{}).schedules);
  }
  return result;
}

PassResult run_linearize(Program program, const PassOptions& /*options*/) {
  PassResult result{inlined_for_listing(std::move(program))};
  result.order = in_execution_order(result.program);
  return result;
}

// CMakeLists.txt makes a tool for each `.name` here.
constexpr auto kPasses = std::to_array<Pass>({
    {.name = "desugar",
     .summary = "expand sugar and gradients into core ops",
     .details =
         "The expansion is the one that the language defines, so no result changes by a bit.",
     .example = "uir-desugar examples/descent.uir",
     .run = run_desugar},
    {.name = "simplify",
     .summary = "apply rewrite rules until none is left to apply",
     .details = "Inlines calls, and keeps the buffers, the asserts and %out. NAMES is a "
                "comma-separated list of rules, in which * stands for any text. The reports go to "
                "stderr.",
     .example = "uir-simplify --trace examples/index_math.uir\n"
                "uir-simplify --why-not div-of-mul examples/index_math.uir",
     .is_optimization = true,
     .add_options = cli::add_rule_options,
     .add_own_options = cli::add_rule_reports,
     .run = run_simplify},
    {.name = "rangeify",
     .summary = "turn tensor ops into plain scalar loops",
     .details = "Elementwise and movement ops are fused into the loops that use them. A value is "
                "stored wherever computing it again would cost more.",
     .example = "uir-rangeify --explain examples/matmul.uir",
     .add_own_options = cli::add_explain,
     .run = run_rangeify},
    {.name = "tile",
     .summary = "turn plain loops into fast loops",
     .details = "Each kernel gets a schedule, which fuses, blocks and packs its loops and marks "
                "them axis=upcast. Without --fast-math, every result keeps its bits.\n"
                "--name, --openmp, --pthreads, -g, --header and --weights are those of uir-emit-c. "
                "Here they only count towards --max-bytes.",
     .example = "uir-tile --outline --target=avx2 examples/matmul.uir\n"
                "uir-tile --save-schedule=matmul.schedule examples/matmul.uir",
     .is_optimization = true,
     .add_options = cli::add_tile_options,
     .add_own_options = cli::add_tile_reports,
     .run = run_tile},
    {.name = "linearize",
     .summary = "print a program in execution order, indented by loop",
     .details = "Calls are inlined, since that decides where loads run. Statements that never run "
                "come last.",
     .example = "uir-rangeify examples/matmul.uir | uir-linearize",
     .run = run_linearize},
});

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

const Pass* pass_named(std::string_view name) {
  const auto* const pass = std::ranges::find(kPasses, name, &Pass::name);
  return pass == kPasses.end() ? nullptr : pass;
}

std::string pass_choices() {
  std::string choices;
  for (const Pass& pass : kPasses) choices += fmt::format("|{}", pass.name);
  return choices.substr(1);
}

}  // namespace uir
