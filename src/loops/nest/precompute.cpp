// A statement becomes a list of steps, with each value computed in the outermost loop that it can
// be. Packing a weight is then a few steps for each element.
#include "loops/nest/precompute.h"

#include "ir/error.h"
#include "ir/evaluate.h"
#include "ir/post_order.h"
#include "lang/data/data_file.h"
#include "lang/text/rules.h"
#include "lang/text/source.h"
#include "loops/nest/accesses.h"
#include "loops/nest/timeline.h"

namespace uir {
namespace {

struct Step {
  const Node* node;
  NodeId id;
  std::span<uint32_t> memory;  // of a read or a write
  std::vector<Step> body;      // of a loop
};
using Steps = std::vector<Step>;

class Precomputer {
 public:
  Precomputer(const Program& program, const Block& body)
      : program_(program),
        graph_(program.graph),
        timeline_(graph_, body),
        is_scheduled_(graph_.size()),
        values_(graph_.size()) {}

  void run(const Statement& statement) {
    open_[kNoNode].clear();
    schedule(statement, kNoNode);
    execute(open_[kNoNode]);
  }

  std::span<uint32_t> memory_of(NodeId storage) {
    const auto [entry, is_new] = memory_.try_emplace(storage);
    if (is_new) entry->second = initial_contents(graph_[storage]);
    return entry->second;
  }
  void release(NodeId storage) { memory_.erase(storage); }

 private:
  std::vector<uint32_t> initial_contents(const Node& storage) const {
    if (storage.op == Op::Alloc) return std::vector<uint32_t>(storage.size());
    const BufferInfo& declared = graph_.buffer(storage);
    if (declared.url.empty()) return declared.data;
    return read_data_file(graph_, storage, {program_.source->data_folder});
  }

  void schedule(const Statement& statement, NodeId loop) {
    const Node& node = graph_[statement.node];
    for (NodeId operand : node.operands) schedule_value(operand);
    is_scheduled_[statement.node] = true;
    Step step{&node, statement.node};
    if (node.op == Op::Range) {
      for (const Statement& inner : statement.body) schedule(inner, statement.node);
      step.body = std::move(open_[statement.node]);
    } else {
      step.memory = memory_of(storage_of(node));
    }
    open_[loop].push_back(std::move(step));
  }

  void schedule_value(NodeId root) {
    post_order(
        graph_, root, [&](NodeId id) { return is_scheduled_[id]; },
        [&](NodeId id) {
          const Node& node = graph_[id];
          is_scheduled_[id] = true;
          if (node.op == Op::Const) {
            values_[id] = node.attribute;
          } else if (node.is_scalar()) {
            open_[timeline_.home_of(id)].push_back({&node, id});
          }
        });
  }

  void execute(const Steps& steps) {
    for (const Step& step : steps) {
      const Node& node = *step.node;
      uint32_t& value = values_[step.id];
      const uint32_t last = values_[node.operands.back()];
      if (node.op == Op::Add && node.dtype == DType::I32) {
        value = values_[node.operands[0]] + last;
      } else if (node.op == Op::Read) {
        value = step.memory[within(last, step.memory.size(), node)];
      } else if (node.op == Op::Write) {
        write(node, step.memory);
      } else if (node.op == Op::Range) {
        for (value = 0; static_cast<int32_t>(value) < static_cast<int32_t>(last); ++value)
          execute(step.body);
      } else {
        value = compute(node);
      }
    }
  }

  void write(const Node& node, std::span<uint32_t> memory) const {
    const Node& stored = graph_[value_of(node)];
    size_t at = values_[offset_of(node)];
    for (NodeId element : stored.is_scalar() ? node.operands.last(1) : stored.operands)
      memory[within(at++, memory.size(), node)] = values_[element];
  }

  uint32_t compute(const Node& node) const {
    const auto operand = [&](size_t i) {
      const NodeId id = node.operands[std::min(i, node.operands.size() - 1)];
      return Scalar{graph_[id].dtype, values_[id]};
    };
    if (node.op == Op::Hold) return operand(0).bits;
    if (node.op == Op::Index) {
      const NodeIds table = graph_[node.operands[0]].operands;
      return values_[table[within(operand(1).bits, table.size(), node)]];
    }
    const std::optional<Scalar> result =
        evaluate(node.op, node.dtype, operand(0), operand(1), operand(2));
    if (!result) fail(node);
    return result->bits;
  }

  static size_t within(size_t at, size_t size, const Node& node) {
    if (at >= size) fail(node);
    return at;
  }

  [[noreturn]] static void fail(const Node& node) {
    throw InvalidInput(node.origin, rule::kMarks,
                       "this has a runtime error on the constants; `run` shows its operands");
  }

  const Program& program_;
  const Graph& graph_;
  const Timeline timeline_;
  std::vector<bool> is_scheduled_;
  std::map<NodeId, Steps> open_;  // by loop
  std::vector<uint32_t> values_;
  std::map<NodeId, std::vector<uint32_t>> memory_;
};

}  // namespace

void precompute(const Nest& nest, const Constants& constants, NodeIds wanted,
                const Deliver& deliver) {
  const Graph& graph = nest.program.graph;
  Block body = nest.body;
  std::erase_if(body,
                [&](const Statement& top) { return !constants.statements.contains(top.node); });
  body = statements_needed_by(graph, std::move(body), wanted);

  std::map<NodeId, size_t> uses_left;
  for (const Statement& statement : body) {
    for (NodeId access : accesses_in(graph, statement)) ++uses_left[storage_of(graph[access])];
  }
  Precomputer precomputer(nest.program, body);
  std::set<NodeId> undelivered(wanted.begin(), wanted.end());
  const auto finish = [&](NodeId storage) {
    if (undelivered.erase(storage) != 0) deliver(storage, precomputer.memory_of(storage));
    precomputer.release(storage);
  };
  for (const Statement& statement : body) {
    precomputer.run(statement);
    for (NodeId access : accesses_in(graph, statement)) {
      if (--uses_left[storage_of(graph[access])] == 0) finish(storage_of(graph[access]));
    }
  }
  for (NodeId storage : wanted) finish(storage);
}

}  // namespace uir
