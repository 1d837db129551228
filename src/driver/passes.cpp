#include "driver/passes.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "lang/text/print.h"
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
                       fmt::format("%{}", source_name(program, decision.origin)), decision.text});
  }
  std::ranges::stable_sort(remarks, {}, &Remark::origin);
  return remarks;
}

std::string run_desugar(Program&& program, const RenderOptions& /*options*/, Remarks* /*remarks*/) {
  return print_program(program);
}

std::string run_simplify(Program&& program, const RenderOptions& /*options*/, Remarks* remarks) {
  const Program names = program.sibling();
  SimplifyOptions options{.rules = parsed_rules()};
  if (remarks != nullptr) {
    options.observers.on_rewrite = [&](const Rewrite& rewrite) {
      remarks->push_back({source_line(names, rewrite.origin), rewrite.rule,
                          fmt::format("{} → {}", rewrite.before, rewrite.after)});
    };
  }
  return print_program(simplify(std::move(program), std::move(options)));
}

std::string run_rangeify(Program&& program, const RenderOptions& /*options*/, Remarks* remarks) {
  return print_program(through_nest(std::move(program), [&](Nest& nest) {
    const std::vector<Decision> decisions = rangeify(nest);
    if (remarks != nullptr) *remarks = remarks_of(nest.program, decisions);
  }));
}

std::string run_tile(Program&& program, const RenderOptions& options, Remarks* remarks) {
  return print_program(through_nest(std::move(program), [&](Nest& nest) {
    Tuned tuned = tune(std::move(nest), options, EmitFrom::PrintedText);
    nest = std::move(tuned.nest);
    if (remarks == nullptr) return;
    *remarks = remarks_of(nest.program, tuned.tiled.decisions);
    if (!tuned.note.empty()) remarks->push_back({0, "note:", tuned.note});
  }));
}

std::string run_linearize(Program&& program, const RenderOptions& /*options*/,
                          Remarks* /*remarks*/) {
  const Program inlined = inlined_for_listing(std::move(program));
  return print_program(inlined, in_execution_order(inlined));
}

constexpr auto kPasses = std::to_array<Pass>({
    {"desugar", "Sugar and gradients become core ops.", run_desugar},
    {"simplify", "Rewrite rules run until none applies.", run_simplify},
    {"rangeify", "Tensor ops become scalar loops and index arithmetic.", run_rangeify},
    {"tile", "Loops are reordered, blocked and marked for vectors.", run_tile},
    {"linearize", "Statements are put in the order in which they run.", run_linearize},
});

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

std::string pass_choices() {
  std::string choices;
  for (const Pass& pass : kPasses) choices += fmt::format("|{}", pass.name);
  return choices.substr(1);
}

const std::vector<Rule>& parsed_rules() {
  static const std::vector<Rule> parsed = built_in_rules();
  return parsed;
}

}  // namespace uir
