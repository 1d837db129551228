#include "dev/equiv/pass_job.h"

#include <array>

#include <fmt/core.h>

#include "ir/copy.h"
#include "lang/text/diagnostic.h"
#include "lang/text/source.h"
#include "loops/nest/parts.h"
#include "loops/rangeify/rangeify.h"

namespace uir {
namespace {

constexpr size_t kTrialsForAPass = 120;

bool is_sugar(const Program& program, StatementId id) {
  return info(program.source->statements[id].op).op_class == OpClass::Sugar;
}

bool is_call(const Program& program, StatementId id) {
  return program.source->statements[id].op == Op::Call;
}

bool is_tensor_op(const Program& program, StatementId id) {
  if (program.node_of_statement[id] == kNoNode) return false;
  const Node& node = program.graph[program.node_of_statement[id]];
  return is_movement(node.op) || node.op == Op::Reduce || node.op == Op::Stage ||
         (is_elementwise(node.op) && !node.is_scalar());
}

// One pass removes each of these, and no later pass may bring it back.
struct Removal {
  std::string_view pass;
  std::string_view what;
  bool (*is_one)(const Program&, StatementId);
};

constexpr auto kRemovals = std::to_array<Removal>({
    {"desugar", "sugar", is_sugar},
    {"simplify", "a call", is_call},
    {"rangeify", "a tensor op", is_tensor_op},
});

StatementId find_statement(const Program& program, const Removal& removal) {
  for (StatementId id = 0; id < program.source->statements.size(); ++id) {
    if (removal.is_one(program, id)) return id;
  }
  return kNoStatement;
}

bool may_stay(const Removal& removal, const Program& before, Calls calls) {
  if (removal.is_one == is_call) return calls == Calls::MayStay;
  if (removal.is_one != is_tensor_op) return false;
  Parts parts = split(copy_of(before));
  if (has_varying_trips(parts)) return true;
  if (parts.checks) rangeify(*parts.checks);
  return parts.checks && has_tensor_ops(*parts.checks);
}

}  // namespace

std::string unfinished_job(std::string_view pass, const Program& before, const Program& after,
                           Calls calls) {
  for (const Removal& removal : kRemovals) {
    const StatementId found = find_statement(after, removal);
    if (found == kNoStatement) continue;
    const bool is_its_job = pass == removal.pass && !may_stay(removal, before, calls);
    // Expanding sugar is how tensor ops first come about.
    const bool may_have_it = pass == "desugar" || find_statement(before, removal) != kNoStatement;
    if (may_have_it && !is_its_job) continue;
    const Source& source = *after.source;
    return fmt::format("it {} {}, at {}: {}", is_its_job ? "left" : "added", removal.what,
                       location_of(source, found),
                       printable(source.at(source.statements[found].span)));
  }
  if (may_use_loops(after.graph) && !may_use_loops(before.graph)) {
    return "it added a loop or a tensor op to a program whose C may not contain `for`";
  }
  return "";
}

CompareOptions options_for_pass(std::string_view pass, const Program& after,
                                CompareOptions options) {
  options.first_name = "its input";
  options.second_name = "its output";
  if (options.trials == 0) options.trials = kTrialsForAPass;
  // Rounding may turn an assert either way.
  options.asserts = options.buffers && options.tolerance == 0;
  if (pass.starts_with("emit-")) {
    options.out = options.asserts = false;
  } else if (pass != "desugar" && pass != "simplify" && after.out == kNoNode) {
    options.out = false;
  }
  return options;
}

}  // namespace uir
