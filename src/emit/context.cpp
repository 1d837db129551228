#include "emit/context.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/error.h"
#include "lang/text/print.h"
#include "lang/text/rules.h"

namespace uir::emit {
namespace {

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

// GCC 12 turns `0.0f - (float)n` into `-(float)n`, whose zero has the wrong sign, and does the same
// to a choice between constants. It leaves a variable alone, so these get one before a negation.
void name_negated_conversions(const Graph& graph, std::vector<bool>& is_named) {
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
      const NodeId other = node.operands[1 - side];
      const Op op = graph[other].op;
      const bool may_negate = graph[factor].op == Op::Const
                                  ? graph[factor].value() == Scalar::of(-1.0F)
                                  : is_constant[factor];
      if (may_negate && (op == Op::Cast || op == Op::ClampedCast || op == Op::Where))
        is_named[other] = true;
    }
  }
}

// A value is named if it is used twice, if a loop would compute it again on each trip, or if it is
// a read whose memory changes before its last use.
std::vector<bool> find_named_values(const Graph& graph, const Block& body,
                                    const Timeline& timeline) {
  std::vector<bool> is_named = timeline.reads_that_outlive_their_memory({});
  const std::vector<bool> is_index = find_index_arithmetic(graph);
  std::vector<bool> is_used(graph.size());
  for_each_statement(body, [&](NodeId id) { is_used[id] = graph[id].op != Op::Read; });
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!is_used[id]) continue;
    if (graph[id].op == Op::Param) {
      throw InvalidInput(graph[id].origin, rule::kCalls,
                         "a buffer depends on this param, but no call gives it a value");
    }
    for (NodeId operand : graph[id].operands) {
      const bool is_invariant = timeline.home_of(operand) != timeline.home_of(id);
      if (graph[operand].is_scalar() && !is_index[operand] && (is_used[operand] || is_invariant)) {
        is_named[operand] = true;
      }
      if (graph[operand].op == Op::Stack && (is_used[operand] || graph[id].op == Op::Index))
        is_named[operand] = true;
      is_used[operand] = true;
    }
  }
  name_negated_conversions(graph, is_named);
  return is_named;
}

}  // namespace

Context::Context(const Nest& nest, const EmitOptions& emit_options)
    : program(nest.program),
      graph(program.graph),
      options(emit_options),
      body(statements_needed_by(graph, nest.body, program.buffers)),
      timeline(graph, body),
      bounds(graph),
      lanes(graph, body, timeline, bounds, options.target),
      storage(plan_storage(nest, body)),
      prefetches(plan_prefetches(graph, body, timeline, lanes, bounds)),
      is_named(find_named_values(graph, body, timeline)) {}

uint32_t Context::line_of(NodeId id) const { return source_line(program, graph[id].origin); }

std::string Context::wanted_name(NodeId id) const {
  const Origin origin = graph[id].origin;
  const std::string_view name = source_name(program, origin);
  const std::string_view role = origin.role == nullptr ? "" : origin.role;
  const std::string full = role.empty() ? std::string(name) : fmt::format("{}_{}", name, role);
  return graph[id].op == Op::Range ? counter_name(full) : full;
}

}  // namespace uir::emit
