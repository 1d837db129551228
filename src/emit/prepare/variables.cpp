#include "emit/prepare/variables.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/prepare/plan.h"
#include "ir/error.h"
#include "lang/text/print.h"
#include "lang/text/rules.h"
#include "lang/text/words.h"

namespace uir::emit {
namespace {

// In operators and operands. This also bounds how deeply expressions nest.
constexpr int kLongestOperand = 20;

// A pass calls a counter %product_i, to keep it apart from all others in the file. In C it has a
// scope, so `i` is enough.
std::string counter_name(const std::string& name) {
  const size_t last = name.find_last_not_of("0123456789_");
  const size_t underscore = name.rfind('_', last);
  if (last == std::string::npos || underscore == std::string::npos) return name;
  return name.substr(underscore + 1, last - underscore);
}

// Sums and multiples of counters read best in place, however often they are used.
std::vector<bool> find_index_arithmetic(const Graph& graph) {
  std::vector<bool> is_index(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    is_index[id] = node.op == Op::Range || node.op == Op::Const ||
                   ((node.op == Op::Add || node.op == Op::Mul) && node.dtype == DType::I32 &&
                    is_index[node.operands[0]] && is_index[node.operands[1]]);
  }
  return is_index;
}

// A value is named if it is used twice, or if a loop would compute it again on each trip.
void name_reused_values(const Plan& plan, Variables& variables) {
  const Graph& graph = plan.graph;
  const std::vector<bool> is_index = find_index_arithmetic(graph);
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!variables.is_used[id] && plan.timeline.time_of(id) == kNever) continue;
    if (graph[id].op == Op::Param) {
      throw InvalidInput(graph[id].origin, rule::kCalls,
                         "a buffer depends on this param, but no call gives it a value");
    }
    for (NodeId operand : plan.operands_of(id)) {
      const bool is_reused = variables.is_used[operand];
      const bool is_invariant = plan.timeline.home_of(operand) != plan.timeline.home_of(id);
      if (graph[operand].is_scalar() && !is_index[operand] && (is_reused || is_invariant))
        variables.is_named[operand] = true;
      // C++ has no literal for an array.
      if (graph[operand].op == Op::Stack &&
          (is_reused || graph[id].op == Op::Index || plan.target.is_gpu))
        variables.is_named[operand] = true;
      variables.is_used[operand] = true;
    }
  }
}

// A read with no variable is put off until its value is needed. These cannot wait.
void name_urgent_reads(const Plan& plan, Variables& variables) {
  for_each_statement(plan.body, [&](NodeId id) {
    const Node& access = plan.graph[id];
    if (access.op == Op::Read) {
      // After its last read, an alloc's place in the arena may go to another.
      const Allocation& alloc = entry_of(plan.storage.allocations, storage_of(access));
      if (alloc.storage_class == StorageClass::Arena && alloc.scope == plan.timeline.home_of(id))
        variables.is_named[id] = true;
      // The barriers are placed for reads of shared memory where they stand.
      if (alloc.storage_class == StorageClass::Block && !plan.is_in_phase(id))
        variables.is_named[id] = true;
    } else if (access.op == Op::Write) {
      // memcpy allows no overlap, and compilers warn of `x = x`.
      NodeId source = value_of(access);
      while (!variables.is_named[source] && plan.instructions[source] == Instruction::Copy)
        source = plan.graph[source].operands[0];
      const Node& read = plan.graph[source];
      if (read.op == Op::Read && storage_of(read) == storage_of(access) &&
          (!read.is_scalar() || plan.graph[storage_of(read)].size() == 1))
        variables.is_named[source] = true;
    }
  });
}

// GCC 12 turns `0.0f - (float)n` into `-(float)n`, whose zero has the wrong sign, and does the same
// to a choice between constants. It leaves a variable alone, so these get one before a negation.
void name_negated_conversions(const Plan& plan, Variables& variables) {
  const Graph& graph = plan.graph;
  std::vector<bool> is_constant(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    is_constant[id] = node.op == Op::Const ||
                      (is_elementwise(node.op) && std::ranges::all_of(node.operands, [&](NodeId x) {
                         return is_constant[x];
                       }));
    if (node.op != Op::Mul || node.dtype != DType::F32) continue;
    for (const size_t side : {0, 1}) {
      const NodeId factor = node.operands[side];
      const bool may_negate = graph[factor].op == Op::Const
                                  ? graph[factor].value() == Scalar::of(-1.0F)
                                  : is_constant[factor];
      const NodeId other = node.operands[1 - side];
      const Instruction maker = plan.instructions[other];
      if (may_negate && (maker == Instruction::Convert || maker == Instruction::Choose ||
                         maker == Instruction::Copy))
        variables.is_named[other] = true;
    }
  }
}

// A long expression is hard to read inside another. What a statement stores may be of any length.
void name_long_operands(const Plan& plan, Variables& variables) {
  std::vector<uint8_t> length(plan.graph.size());
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    if (!variables.is_used[id] && plan.timeline.time_of(id) == kNever) continue;
    const Node& node = plan.graph[id];
    int total = 1;
    for (NodeId x : plan.operands_of(id)) {
      const bool is_stored = node.op == Op::Write && x == value_of(node);
      if (length[x] > kLongestOperand && plan.graph[x].is_scalar() && !is_stored)
        variables.is_named[x] = true;
      // A term of an offset has a scale and a plus sign, too.
      total += (variables.is_named[x] ? 1 : length[x]) + (node.op == Op::Read ? 2 : 0);
    }
    length[id] = node.op == Op::Range ? 1 : std::min(total, kLongestOperand + 1);
  }
}

}  // namespace

Variables choose_variables(const Plan& plan) {
  Variables variables{std::vector<bool>(plan.graph.size()),
                      plan.timeline.reads_that_outlive_their_memory({})};
  name_reused_values(plan, variables);
  name_urgent_reads(plan, variables);
  name_negated_conversions(plan, variables);
  name_long_operands(plan, variables);
  return variables;
}

std::string wanted_name(const Plan& plan, NodeId id) {
  if (const Marks& marks = marks_of(plan.graph, id); marks.is_port()) {
    std::string name = marks.input ? *marks.input : *marks.output;
    std::ranges::replace_if(
        name, [](char c) { return !is_name_char(c); }, '_');
    return name;
  }
  const Origin origin = plan.graph[id].origin;
  const std::string_view name = source_name(plan.nest.program, origin);
  const std::string_view role = origin.role == nullptr ? "" : origin.role;
  const std::string full = role.empty() ? std::string(name) : fmt::format("{}_{}", name, role);
  return plan.graph[id].op == Op::Range ? counter_name(full) : full;
}

}  // namespace uir::emit
