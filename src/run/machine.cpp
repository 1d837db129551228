// The machine's loops and scalar ops.
#include "run/machine.h"

#include <algorithm>

#include "lang/text/print.h"
#include "run/explain.h"

namespace uir {

Machine::Machine(const Program& program, const Placement& placement, const RunInputs& inputs,
                 NodeIds order)
    : program_(program),
      graph_(program.graph),
      placement_(placement),
      inputs_(inputs),
      budget_(inputs.max_steps),
      ops_(graph_, budget_),
      scalars_(graph_.size()),
      tensors_(graph_.size()),
      uses_left_(graph_.size()) {
  for (NodeId id : order) {
    const Node& node = graph_[id];
    for (NodeId operand : node.operands) keep(operand);
    if (node.op == Op::Alloc && placement.private_to(id) != kNoNode) {
      private_allocs_.emplace(placement.private_to(id), id);
    }
  }
  for (const auto& [position, contents] : inputs.buffers) {
    given_contents_.emplace(program.buffers.at(position), &contents);
  }
}

void Machine::keep(NodeId id) {
  ++uses_left_[id];
  if (graph_[id].op == Op::Const) scalars_[id] = graph_[id].attribute;
}

void Machine::watch(NodeId id, std::function<void(Trip)> report) {
  watched_ = id;
  report_ = std::move(report);
}

void Machine::run(NodeIds item) {
  steps_.clear();
  std::vector<size_t> open_loops;
  for (NodeId id : item) add_steps(id, open_loops);
  budget_.spend(1);
  execute(steps_.data(), steps_.data() + steps_.size());
}

void Machine::retire(NodeIds item) {
  for (NodeId id : item) {
    for (NodeId operand : graph_[id].operands) {
      if (--uses_left_[operand] == 0) tensors_[operand].reset();
    }
  }
}

void Machine::add_steps(NodeId id, std::vector<size_t>& open_loops) {
  if (graph_[id].op == Op::Range) open_loops.push_back(steps_.size());
  if (graph_[id].op == Op::End) {
    steps_[open_loops.back()].body_length = steps_.size() - open_loops.back() - 1;
    open_loops.pop_back();
  }
  if (const std::optional<Step> step = step_for(id)) steps_.push_back(*step);
  if (id == watched_) steps_.push_back({Step::Kind::Report, id});
}

std::optional<Machine::Step> Machine::step_for(NodeId id) {
  const Node& node = graph_[id];
  const NodeIds operands = node.operands;
  const auto scalar_step = [&](Op op, DType result, DType operand) {
    Step::Kind kind = Step::Kind::Scalar;
    if (result == DType::I32 && op == Op::Add) kind = Step::Kind::AddI32;
    if (result == DType::I32 && op == Op::Mul) kind = Step::Kind::MulI32;
    return Step{.kind = kind,
                .node = id,
                .a = operands.front(),
                .b = operands[operands.size() / 2],
                .c = operands.back(),
                .compute = row_op(op, result, operand).on_scalars};
  };
  switch (node.op) {
    case Op::Const:
    case Op::Buffer:
    case Op::Alloc:
    case Op::After:
    case Op::End:
    case Op::Assert: return std::nullopt;
    case Op::Range: return Step{Step::Kind::Loop, id, operands[0]};
    // A view's offset is its parent's plus its own. A version's is 0.
    case Op::View: return scalar_step(Op::Add, DType::I32, DType::I32);
    case Op::Hold:
      if (!node.is_scalar()) break;
      return scalar_step(Op::Detach, node.dtype, node.dtype);
    case Op::Load:
    case Op::Store:
      if (!graph_[operands[0]].is_scalar()) break;
      return Step{.kind = node.op == Op::Load ? Step::Kind::Load : Step::Kind::Store,
                  .node = id,
                  .a = operands.front(),
                  .b = operands.back(),
                  .memory = &memory_of(id)};
    default:  // evaluate_general takes what is left
      if (!node.is_scalar() || !is_elementwise(node.op)) break;
      return scalar_step(node.op, node.dtype, graph_[operands[0]].dtype);
  }
  return Step{Step::Kind::General, id};
}

void Machine::execute(const Step* step, const Step* end) {
  uint32_t* const scalars = scalars_.data();
  for (; step != end; ++step) {
    if (step->kind == Step::Kind::AddI32) {
      scalars[step->node] = scalars[step->a] + scalars[step->b];
    } else if (step->kind == Step::Kind::MulI32) {
      scalars[step->node] = scalars[step->a] * scalars[step->b];
    } else if (step->kind == Step::Kind::Scalar) {
      const uint64_t result = step->compute(scalars[step->a], scalars[step->b], scalars[step->c]);
      if (result == RowOp::kError) fail_in(*step);
      scalars[step->node] = static_cast<uint32_t>(result);
    } else if (step->kind == Step::Kind::Load) {
      if (scalars[step->a] >= step->memory->size) out_of_bounds(step->node);
      scalars[step->node] = step->memory->words.get()[scalars[step->a]];
    } else if (step->kind == Step::Kind::Store) {
      if (scalars[step->a] >= step->memory->size) out_of_bounds(step->node);
      if (step->memory->words.use_count() > 1) make_writable(*step->memory, step->node);
      step->memory->words.get()[scalars[step->a]] = scalars[step->b];
    } else if (step->kind == Step::Kind::Loop) {
      repeat(*step);
      step += step->body_length;
    } else if (step->kind == Step::Kind::Report) {
      report_({counters_at(step->node), read(step->node)});
    } else {
      run_general(step->node);
    }
  }
}

void Machine::repeat(const Step& loop) {
  const auto trips = static_cast<int32_t>(scalars_[loop.a]);
  const auto [first_private, last_private] = private_allocs_.equal_range(loop.node);
  const Step* body = &loop + 1;
  for (int32_t trip = 0; trip < trips; ++trip) {
    budget_.spend(loop.body_length + 1);
    for (auto entry = first_private; entry != last_private; ++entry) zero(entry->second);
    scalars_[loop.node] = trip;
    execute(body, body + loop.body_length);
  }
}

std::vector<Trip::Counter> Machine::counters_at(NodeId id) const {
  std::vector<Trip::Counter> counters;
  for (NodeId loop = placement_.loop_of(id); loop != kNoNode; loop = placement_.parent_of(loop)) {
    counters.push_back({std::string(source_name(program_, graph_[loop].origin)),
                        static_cast<int32_t>(scalars_[loop])});
  }
  std::ranges::reverse(counters);
  return counters;
}

void Machine::fail(NodeId id, const std::string& message) const {
  const Node& node = graph_[id];
  throw RuntimeError(node.origin, message + explain_context(program_, node, counters_at(id)));
}

void Machine::fail_in(const Step& step) const {
  const DType dtype = graph_[step.a].dtype;
  const BadElement bad{0, {dtype, scalars_[step.a]}, {dtype, scalars_[step.b]}};
  fail(step.node, explain_bad_element(program_, graph_[step.node], bad));
}

}  // namespace uir
