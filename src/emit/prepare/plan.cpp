#include "emit/prepare/plan.h"

#include "emit/prepare/narrow_tiles.h"
#include "lang/text/print.h"

namespace uir::emit {

Plan::Plan(const Nest& whole_nest, const Target& its_target, bool may_fuse)
    : nest(whole_nest),
      graph(nest.program.graph),
      target(its_target),
      fast_math(may_fuse),
      constants(find_constants(nest)),
      body(statements_needed_by(graph, constants.without_statements(graph, nest.body),
                                nest.program.buffers)),
      timeline(graph, body),
      bounds(graph) {
  prepare();
}

Plan::Plan(const Plan& wide, const Target& narrower)
    : nest(wide.nest),
      graph(wide.graph),
      target(narrower),
      fast_math(wide.fast_math),
      constants(wide.constants),
      body(with_narrow_tiles(graph, wide.body)),
      timeline(graph, body),
      bounds(graph) {
  prepare();
}

void Plan::prepare() {
  offsets = plan_offsets(*this);
  if (target.is_gpu) gpu_memory = plan_gpu_memory(*this, offsets);
  if (fast_math) multiply_adds = find_multiply_adds(*this);
  instructions = select_instructions(*this);
  if (target.is_gpu) launches = find_launches(*this);
  vectors = vectorize(*this);
  prefetches = plan_prefetches(*this);
  storage = plan_storage(*this);
  variables = choose_variables(*this);
  unrolling = plan_unrolling(*this);
  functions = target.is_gpu ? outline_launches(*this) : outline_functions(*this);
  if (!target.is_gpu) landmarks = find_landmarks(*this);
}

Operands Plan::operands_of(NodeId id) const {
  const Node& node = graph[id];
  if (node.op == Op::Read || node.op == Op::Write) {
    Operands operands;
    for (const Linear::Term& term : in_reading_order(offset(id))) operands.push_back(term.atom);
    if (node.op == Op::Write) operands.push_back(value_of(node));
    return operands;
  }
  const Form form = row_of(instructions[id]).form;
  if (form == Form::Copy || form == Form::Negate) return {node.operands[0]};
  if (form != Form::Fused) return {node.operands.begin(), node.operands.end()};
  const MultiplyAdd& fused = multiply_adds.at(id);
  return {fused.sum, fused.left, fused.right};
}

bool Plan::is_in_phase(NodeId value) const {
  NodeId loop = timeline.home_of(value);
  while (loop != kNoNode && !is_phase(graph[loop].axis())) loop = timeline.parent_of(loop);
  return loop != kNoNode;
}

Time Plan::end_of(const Statement& statement) const {
  return statement.body.empty() ? timeline.time_of(statement.node) : end_of(statement.body.back());
}

bool Plan::has_loops() const { return timeline.finish() > body.size() || target.is_gpu; }

uint32_t Plan::line_of(NodeId id) const { return source_line(nest.program, graph[id].origin); }

}  // namespace uir::emit
