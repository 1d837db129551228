// A sweep copies the graph in order, and simplifies each node as it is copied. Its operands are
// final by then, so one sweep is nearly always enough.
#include "loops/simplify/simplify.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "ir/copy.h"
#include "ir/error.h"
#include "ir/post_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/text/rules.h"
#include "loops/nest/delinearize.h"
#include "loops/nest/linearize.h"
#include "loops/nest/parallel.h"
#include "loops/nest/parts.h"
#include "loops/rangeify/rangeify.h"
#include "loops/simplify/stored_values.h"

namespace uir {
namespace {

// Keeps the whole pass linear, should each sweep open the way for just one more rewrite.
constexpr int kMostSweeps = 16;
constexpr size_t kUnusedNodesAllowed = 1 << 16;

bool touches_memory(const Graph& graph, NodeIds roots) {
  const std::vector<bool> used = cone(graph, roots);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (used[id] && is_storage(graph[id].op)) return true;
  }
  return false;
}

// Being a root or a statement counts as a use. A use by an unused node does not.
std::vector<uint32_t> count_uses(const Nest& nest) {
  const Graph& graph = nest.program.graph;
  std::vector<uint32_t> uses(graph.size());
  for (NodeId root : nest.program.roots()) ++uses[root];
  for_each_statement(nest.body, [&](NodeId statement) { ++uses[statement]; });
  for (NodeId id = graph.size(); id-- > 0;) {
    if (uses[id] == 0) continue;
    for (NodeId operand : graph[id].operands) ++uses[operand];
  }
  return uses;
}

// Marks the offsets and indices that the language wants proved in range, and what they come from.
std::vector<bool> find_addresses(const Program& program, const std::vector<uint32_t>& uses) {
  const Graph& graph = program.graph;
  std::vector<bool> is_address(graph.size());
  for (NodeId id = graph.size(); id-- > 0;) {
    if (uses[id] == 0) continue;
    const Node& node = graph[id];
    const bool proves_index = node.op == Op::Index && program.header.dialect != Dialect::Classic;
    NodeIds proved;
    if (node.op == Op::Read || node.op == Op::Write) {
      proved = node.operands.subspan(1, 1);
    } else if (is_address[id] && node.dtype != DType::F32) {
      proved = node.operands;
    } else if (node.op == Op::Window || proves_index) {
      proved = node.operands.subspan(1);
    }
    for (NodeId operand : proved) is_address[operand] = true;
  }
  return is_address;
}

// Marks what must stay as it is, since a rule goes by how it is written: the statements of GPU
// loops with their offsets, and the sums and products that lead from a thread's counter to an
// address.
std::vector<bool> find_fixed_forms(const Nest& nest, const std::vector<bool>& is_address) {
  const Graph& graph = nest.program.graph;
  const std::vector<bool> is_on_gpu = find_gpu_statements(nest);
  std::vector<NodeId> offsets;
  for_each_statement(nest.body, [&](NodeId id) {
    if (is_on_gpu[id]) offsets.push_back(graph[id].op == Op::Range ? id : offset_of(graph[id]));
  });
  std::vector<bool> is_fixed = parts_of_offsets(graph, offsets);
  std::vector<bool> is_slice(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::Range) is_slice[id] = node.axis() == Axis::Thread;
    if (node.op == Op::Add || node.op == Op::Mul)
      is_slice[id] = is_address[id] && (is_slice[node.operands[0]] || is_slice[node.operands[1]]);
    if (is_slice[id] || is_on_gpu[id]) is_fixed[id] = true;
  }
  return is_fixed;
}

// The first sweep follows the text, and so does a trace of it.
std::vector<NodeId> text_order(const Nest& nest) {
  std::vector<NodeId> order(nest.program.graph.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

// Whether a rewrite adds ops can depend on which nodes came before it. So later sweeps go in the
// order of the output, and leave nothing for a second run to find.
std::vector<NodeId> output_order(const Nest& nest) {
  std::vector<NodeId> order;
  std::vector<bool> is_listed(nest.program.graph.size());
  const auto list = [&](NodeId root) {
    post_order(
        nest.program.graph, root, [&](NodeId id) { return is_listed[id]; },
        [&](NodeId id) {
          is_listed[id] = true;
          order.push_back(id);
        });
  };
  for_each_statement(nest.body, list);
  for (NodeId root : nest.program.roots()) list(root);
  return order;
}

// The graph that a sweep builds, and all that follows it.
struct Workspace {
  Workspace(const Nest& from, Automaton& automaton, const Observers& observers)
      : program(from.program.sibling()),
        facts(program),
        rewriter(facts, automaton, observers, /*favour_speed=*/!from.body.empty()) {}

  Program program;
  Facts facts;
  Rewriter rewriter;
};

class Sweep {
 public:
  Sweep(const Nest& nest, Automaton& automaton, const Observers& observers)
      : from_(nest),
        automaton_(automaton),
        observers_(observers),
        to_(std::make_unique<Workspace>(nest, automaton, observers)),
        uses_left_(count_uses(nest)),
        is_address_(find_addresses(nest.program, uses_left_)),
        is_fixed_(find_fixed_forms(nest, is_address_)),
        is_replaced_(nest.program.graph.size()),
        copies_(nest.program.graph.size(), kNoNode) {}

  Nest run(NodeIds order, const std::map<NodeId, NodeId>& stored_values) {
    for (NodeId id : order) {
      if (uses_left_[id] == 0) continue;
      const NodeId copy = copy_node(id);
      if (const auto stored = stored_values.find(id); stored != stored_values.end()) {
        to_->facts.set_stored_value(copy, copies_[stored->second]);
      }
      if (is_fixed_[id]) to_->rewriter.leave(copy);
      copies_[id] = to_->rewriter.simplify(copy, is_address_[id]);
      is_replaced_[id] = copies_[id] != copy;
      if (to_->facts.live().unused_nodes() > kUnusedNodesAllowed + copies_.size() / 2) compact();
    }
    Nest result = from_.sibling();
    result.program = std::move(to_->program);
    result.body = copy_block(from_.body);
    result.program.adopt_roots(from_.program, copies_);
    for (const auto& [alloc, loop] : from_.private_allocs) {
      if (copies_[alloc] == kNoNode || copies_[loop] == kNoNode) continue;
      result.private_allocs[copies_[alloc]] = copies_[loop];
    }
    return result;
  }

  const Progress& progress() const { return to_->rewriter.progress; }

 private:
  // Each rewrite leaves a few nodes behind, and a graph cannot forget. So this starts a new one.
  void compact() {
    auto fresh = std::make_unique<Workspace>(from_, automaton_, observers_);
    fresh->rewriter.progress = progress();
    const Graph& graph = to_->program.graph;
    std::vector<NodeId> moved(graph.size(), kNoNode);
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (to_->facts.live().holders(id) == 0) continue;
      moved[id] = copy_into(fresh->program.graph, graph[id], moved);
      fresh->rewriter.leave(moved[id]);
    }
    for (NodeId id = 0; id < copies_.size(); ++id) {
      if (copies_[id] == kNoNode) continue;
      copies_[id] = moved[copies_[id]];
      if (uses_left_[id] > 0) fresh->facts.live().hold(copies_[id]);
    }
    to_ = std::move(fresh);
  }

  NodeId copy_into(Graph& graph, const Node& node, NodeIds new_ids) {
    operands_.clear();
    for (NodeId operand : node.operands) operands_.push_back(new_ids[operand]);
    return graph.rebuild(node, operands_);
  }

  // A copy is held until its last user has been copied, so that rules see who else needs it.
  NodeId copy_node(NodeId id) {
    const Node& node = from_.program.graph[id];
    const NodeId copy = copy_into(to_->program.graph, node, copies_);
    to_->facts.live().hold(copy);
    for (NodeId operand : node.operands) {
      if (--uses_left_[operand] == 0) to_->facts.live().release(copies_[operand]);
    }
    return copy;
  }

  Block copy_block(const Block& block) const {
    Block copy;
    for (const Statement& statement : block) {
      if (is_replaced_[statement.node]) continue;
      copy.push_back({copies_[statement.node], copy_block(statement.body)});
    }
    return copy;
  }

  const Nest& from_;
  Automaton& automaton_;
  const Observers& observers_;
  std::unique_ptr<Workspace> to_;
  std::vector<uint32_t> uses_left_;
  std::vector<bool> is_address_;
  std::vector<bool> is_fixed_;
  std::vector<bool> is_replaced_;
  std::vector<NodeId> copies_;
  std::vector<NodeId> operands_;
};

void sweep_to_fixed_point(Nest& nest, Automaton& automaton, const Observers& observers) {
  remove_dead_statements(nest);
  std::map<NodeId, NodeId> stored_values = find_stored_values(nest);
  for (int round = 0; round < kMostSweeps; ++round) {
    Sweep sweep(nest, automaton, observers);
    nest = sweep.run(round == 0 ? text_order(nest) : output_order(nest), stored_values);
    remove_dead_statements(nest);
    stored_values = find_stored_values(nest);
    const Progress& progress = sweep.progress();
    const bool may_do_more = progress.has_held_back && (round == 0 || progress.has_rewritten);
    const bool may_reuse_more = progress.has_rewritten && !stored_values.empty();
    if (!may_do_more && !may_reuse_more) return;
  }
}

// With only %out to keep there is no C to protect, and it may reuse what the kernel computes.
Parts place(Program program, bool only_out) {
  if (!touches_memory(program.graph, program.roots())) return {Nest{std::move(program)}};
  if (!only_out) return split(std::move(program));
  program.asserts.clear();
  return {linearize(std::move(program))};
}

// Whether the text of these nests can say what they do. The checks get loops if that is what it
// takes, so that they do not keep the kernel from being simplified.
bool make_printable(Parts& parts) {
  if (!can_delinearize(parts.kernel)) return false;
  if (!parts.checks || can_delinearize(*parts.checks)) return true;
  if (!parts.kernel.body.empty()) rangeify(*parts.checks);
  return can_delinearize(*parts.checks);
}

}  // namespace

Program simplify(Program program, SimplifyOptions options) {
  if (options.only_out && program.out == kNoNode) {
    throw InvalidInput({}, rule::kOutputs, "simplify needs %out, a value outside every loop");
  }
  program = inline_calls(std::move(program));
  if (options.only_out && !touches_memory(program.graph, {&program.out, 1})) {
    program.buffers.clear();
    program.asserts.clear();
  }
  const Dialect dialect = program.header.dialect;
  const bool inherits =
      dialect != Dialect::Classic && touches_memory(program.graph, program.roots());
  Parts parts = place(inherits ? copy_of(program) : std::exchange(program, {}), options.only_out);
  if (inherits && !make_printable(parts)) return program;
  program = {};

  std::erase_if(options.rules, [&](const Rule& rule) { return !rule.holds_in(dialect); });
  Automaton automaton(options.rules);
  sweep_to_fixed_point(parts.kernel, automaton, options.observers);
  if (parts.checks) sweep_to_fixed_point(*parts.checks, automaton, options.observers);
  return joined(parts);
}

}  // namespace uir
