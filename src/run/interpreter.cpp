// Chooses what to run for each question, and hands it to a Machine.
//
// The language runs each assert alone. That would be quadratic, so the asserts share one execution
// where that gives the same verdicts: a runtime error does not stop it, but poisons the nodes that
// depend on it, and only a poisoned assert reports it. Asserts on different branches of a fork
// do run apart, since they need different contents in the same memory.
#include "run/interpreter.h"

#include <algorithm>
#include <optional>

#include "ir/copy.h"
#include "lang/data/data_file.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/placement/placement.h"
#include "lang/text/print.h"
#include "lang/text/source.h"
#include "run/machine.h"

namespace uir {
namespace {

// Afterwards, node_of_statement says what became of each of the `watched`.
Program without_calls(Program program, NodeIds watched) {
  program.node_of_statement.assign(watched.begin(), watched.end());
  const InlineOptions options{.strict_arguments = program.header.dialect == Dialect::Classic,
                              .keep = program.node_of_statement};
  return inline_calls(std::move(program), options);
}

// Takes one node, or one whole loop, off the front of a schedule.
NodeIds take_item(const Graph& graph, const Placement& placement, NodeIds& order) {
  const NodeId first = order.front();
  const NodeId last = graph[first].op == Op::Range ? placement.end_of(first) : first;
  const NodeIds item(order.begin(), std::ranges::find(order, last) + 1);
  order = order.subspan(item.size());
  return item;
}

// The first runtime error that each node depends on.
class Poison {
 public:
  explicit Poison(const Graph& graph) : graph_(graph) {}

  const RuntimeError* of(NodeId id) const {
    return errors_.empty() || error_of_[id] == kNone ? nullptr : &errors_[error_of_[id]];
  }

  void start(NodeIds item, const RuntimeError& error) {
    error_of_.resize(graph_.size(), kNone);
    for (NodeId id : item) error_of_[id] = errors_.size();
    errors_.push_back(error);
  }

  // Whether the item uses a poisoned node, and so is poisoned now itself.
  bool spreads_to(NodeIds item) {
    if (errors_.empty()) return false;
    uint32_t first = kNone;
    for (NodeId id : item) {
      for (NodeId operand : graph_[id].operands) first = std::min(first, error_of_[operand]);
    }
    for (NodeId id : item) error_of_[id] = first;
    return first != kNone;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  const Graph& graph_;
  std::vector<RuntimeError> errors_;
  std::vector<uint32_t> error_of_;
};

}  // namespace

struct Interpreter::Prepared {
  Prepared(std::optional<Program> own, const Program* borrowed, NodeIds watched)
      : inlined(std::move(own)),
        program(inlined ? *inlined : *borrowed),
        graph(program.graph),
        placement(graph, program.header.dialect) {
    for (size_t i = 0; i < watched.size(); ++i) {
      watched_ids.emplace(watched[i], inlined ? inlined->node_of_statement[i] : watched[i]);
    }
  }

  // Remembered, since a caller may ask one question of many inputs.
  NodeIds order_for(const std::vector<NodeId>& roots) {
    auto known = orders.find(roots);
    if (known == orders.end()) {
      known = orders.emplace(roots, execution_order(graph, placement, roots)).first;
    }
    return known->second;
  }

  void run_all(Machine& machine, NodeIds order) const {
    while (!order.empty()) {
      const NodeIds item = take_item(graph, placement, order);
      machine.run(item);
      machine.retire(item);
    }
  }

  // A node in a loop runs only as part of the outermost loop around it.
  std::vector<NodeId> roots_for(NodeId id) const {
    NodeId loop = placement.loop_of(id);
    if (loop == kNoNode) return {id};
    while (placement.parent_of(loop) != kNoNode) loop = placement.parent_of(loop);
    return {placement.end_of(loop), id};
  }

  Tensor evaluate(NodeId id, const RunInputs& inputs) {
    const NodeIds order = placement.is_live(id) ? order_for(roots_for(id)) : NodeIds();
    Machine machine(program, placement, inputs, order);
    machine.keep(id);
    run_all(machine, order);
    return machine.read(id);
  }

  Verdict check_together(std::span<const size_t> asserts, NodeIds order,
                         const RunInputs& inputs) const;

  std::optional<Program> inlined;
  const Program& program;
  const Graph& graph;
  Placement placement;
  std::map<NodeId, NodeId> watched_ids;
  std::map<std::vector<NodeId>, std::vector<NodeId>> orders;
};

// Stops as soon as an assert is known not to hold and all those before it are known to.
Verdict Interpreter::Prepared::check_together(std::span<const size_t> asserts, NodeIds order,
                                              const RunInputs& inputs) const {
  Machine machine(program, placement, inputs, order);
  Poison poison(graph);
  std::vector<bool> judged(graph.size());
  std::map<NodeId, std::string> failures;

  const auto run_next_item = [&] {
    const NodeIds item = take_item(graph, placement, order);
    try {
      if (!poison.spreads_to(item)) machine.run(item);
    } catch (const RuntimeError& error) {
      poison.start(item, error);
    }
    // In 10-411 an assert can be placed in a loop. It judges what the last trip left.
    for (NodeId id : item) {
      if (graph[id].op != Op::Assert) continue;
      judged[id] = true;
      if (poison.of(id) != nullptr) continue;
      if (auto failure = machine.failure_of(id)) failures.emplace(id, std::move(*failure));
    }
    machine.retire(item);
  };

  for (size_t index : asserts) {
    const NodeId id = program.asserts[index];
    while (!judged[id]) run_next_item();
    const RuntimeError* error = poison.of(id);
    if (error == nullptr && !failures.contains(id)) continue;
    const std::string name(source_name(program, graph[id].origin));
    if (error != nullptr) return {Verdict::Kind::Error, index, name, error->what(), error->origin};
    return {Verdict::Kind::Fails, index, name, failures[id], graph[id].origin};
  }
  return {};
}

Interpreter::Interpreter(const Program& program, NodeIds watched) {
  std::optional<Program> inlined;
  if (has_calls(program.graph)) inlined = without_calls(copy_of(program), watched);
  prepared_ = std::make_unique<Prepared>(std::move(inlined), &program, watched);
}

Interpreter::Interpreter(Program&& program, NodeIds watched)
    : prepared_(std::make_unique<Prepared>(without_calls(std::move(program), watched), nullptr,
                                           watched)) {}

Interpreter::Interpreter(Interpreter&& other) noexcept = default;
Interpreter::~Interpreter() = default;

Verdict Interpreter::check_asserts(const RunInputs& inputs) {
  Prepared& self = *prepared_;
  const auto groups = execution_groups(self.program, self.placement, self.program.asserts);
  Verdict first;
  for (std::vector<size_t> group : groups) {
    if (!first.holds()) std::erase_if(group, [&](size_t i) { return i > first.assert_index; });
    if (group.empty()) continue;
    std::vector<NodeId> roots;
    for (size_t i : group) roots.push_back(self.program.asserts[i]);
    Verdict verdict = self.check_together(group, self.order_for(roots), inputs);
    if (!verdict.holds()) first = std::move(verdict);
    if (groups.size() > 1) self.orders.erase(roots);  // each may be as long as the program
  }
  return first;
}

std::vector<Tensor> Interpreter::final_buffers(const RunInputs& inputs) {
  Prepared& self = *prepared_;
  const NodeIds order = self.order_for(final_versions(self.program));
  Machine machine(self.program, self.placement, inputs, order);
  self.run_all(machine, order);
  std::vector<Tensor> buffers;
  for (NodeId buffer : self.program.buffers) buffers.push_back(machine.read(buffer));
  return buffers;
}

Tensor Interpreter::out(const RunInputs& inputs) {
  if (prepared_->program.out == kNoNode) throw InternalError({}, "the program has no %out to run");
  return prepared_->evaluate(prepared_->program.out, inputs);
}

Tensor Interpreter::value_of(NodeId watched, const RunInputs& inputs) {
  return prepared_->evaluate(prepared_->watched_ids.at(watched), inputs);
}

void Interpreter::trace(NodeId watched, const RunInputs& inputs,
                        const std::function<void(Trip)>& report) {
  Prepared& self = *prepared_;
  const NodeId id = self.watched_ids.at(watched);
  if (!self.placement.is_live(id)) return;
  if (self.placement.loop_of(id) == kNoNode) {
    report({{}, self.evaluate(id, inputs)});
    return;
  }
  const NodeIds order = self.order_for(self.roots_for(id));
  Machine machine(self.program, self.placement, inputs, order);
  machine.watch(id, report);
  self.run_all(machine, order);
}

Bits initial_contents(const Program& program, NodeId buffer) {
  const Node& node = program.graph[buffer];
  const BufferInfo& declared = program.graph.buffer(node);
  if (!declared.url.empty()) {
    return read_data_file(program.graph, node, {program.source ? program.source->data_folder : ""});
  }
  return declared.data.empty() ? Bits(node.size()) : declared.data;
}

}  // namespace uir
