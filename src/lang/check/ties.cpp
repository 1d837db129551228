#include "lang/check/ties.h"

#include <algorithm>
#include <array>

#include "ir/copy.h"
#include "ir/limits.h"
#include "lang/check/test_file.h"
#include "lang/placement/execution_order.h"
#include "lang/types/free_params.h"

namespace uir {
namespace {

// Even an unused node can decide where a load runs, or that an alloc is not private to a thread.
bool matters(const Graph& graph, const Placement& placement, NodeId id) {
  const auto could_sink = [&](NodeId operand) {
    if (graph[operand].op != Op::Load) return false;
    const NodeId store = placement.store_into(placement.version_of(operand));
    return store != kNoNode && placement.loop_of(store) != kNoNode;
  };
  const Node& node = graph[id];
  if (node.op == Op::Load) return graph[placement.storage_of(id)].op == Op::Alloc;
  return node.op == Op::After || std::ranges::any_of(node.operands, could_sink);
}

// The nodes that must stay, and that no other such node uses.
std::vector<NodeId> loose_ends(const Program& program, const Placement& placement) {
  const Graph& graph = program.graph;
  std::vector<NodeId> needed = program.roots();
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (placement.is_live(id) && matters(graph, placement, id)) needed.push_back(id);
  }
  std::vector<NodeId> operands = program.asserts;
  for (NodeId id : needed)
    operands.insert(operands.end(), graph[id].operands.begin(), graph[id].operands.end());
  const std::vector<bool> is_used = cone(graph, operands);
  std::erase_if(needed, [&](NodeId id) { return is_used[id]; });
  std::ranges::sort(needed);
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  return needed;
}

class Tier {
 public:
  explicit Tier(Program& test)
      : test_(test),
        graph_(test.graph),
        params_(graph_),
        may_use_loops_(may_use_loops(graph_)),
        assertion_(graph_[test.asserts.front()]) {
    graph_.set_origin(assertion_.origin.derived("tie"));
    tie_ = zero_ = graph_.integer(0);
  }

  bool add(NodeId id, bool is_in_a_loop) {
    NodeId value = first_element(id);
    if (!params_.of(value).empty()) value = called(value);
    if (value == kNoNode) return false;
    if (is_in_a_loop) value = carried_out(value);
    tie_ = graph_.apply(Op::Mul, {tie_, value});
    return true;
  }

  void finish() {
    const std::array operands{tied(assertion_.operands[0]), assertion_.operands[1]};
    test_.asserts.front() = graph_.rebuild(assertion_, operands);
  }

 private:
  // As an i32.
  NodeId first_element(NodeId id) {
    const Node& node = graph_[id];
    if (is_memory(node.op)) {
      id = graph_.make(Op::Load, node.dtype, {}, std::array{graph_.view(id, zero_, {})});
    } else if (!node.is_scalar()) {
      id = graph_.index(id, std::vector(node.shape.size(), zero_));
    }
    if (node.dtype == DType::I32) return id;
    return graph_.convert(node.dtype == DType::F32 ? Op::ClampedCast : Op::Cast, id, DType::I32);
  }

  // A test has params only in the bodies of calls. kNoNode if this cannot be one.
  NodeId called(NodeId body) {
    if (params_.storage_under(body) != kNoNode || params_.clash(body)) return kNoNode;
    std::vector<NodeId> operands{body};
    for (const NodeId id : params_.of(body)) {
      const Node& param = graph_[id];
      if (param.attribute >= limits::kParamsInExpression) return kNoNode;
      NodeId argument =
          param.operands.empty() ? graph_.constant({param.dtype, 0}) : param.operands.front();
      if (!param.is_scalar()) argument = graph_.stack(std::vector(param.size(), argument));
      operands.resize(std::max<size_t>(operands.size(), param.attribute + 2), zero_);
      operands[param.attribute + 1] = argument;
    }
    return graph_.make(Op::Call, DType::I32, {}, operands);
  }

  // A node's users follow it into its loop, and the assert must not. Only a range stays behind.
  NodeId carried_out(NodeId value) {
    const NodeId range = graph_.range(graph_.apply(Op::Mul, {zero_, value}));
    const NodeId cell = graph_.alloc(DType::I32, 1);
    const std::array stored{graph_.view(cell, range, {}), zero_};
    const NodeId store = graph_.make(Op::Store, DType::Void, {}, stored);
    const NodeId end = graph_.make(Op::End, DType::Void, {}, std::array{store, range});
    return first_element(graph_.make(Op::After, DType::I32, Shape{1}, std::array{cell, end}));
  }

  // A stack around a tensor is one rank higher, which not every program may have.
  NodeId tied(NodeId value) {
    const Node& node = graph_[value];
    if (node.is_scalar() || (may_use_loops_ && node.shape.size() < limits::kRank))
      return graph_.index(graph_.stack({&value, 1}), {&tie_, 1});
    std::vector<NodeId> rows(node.operands.begin(), node.operands.end());
    if (node.op != Op::Stack) {
      rows.clear();
      for (int64_t i = 0; i < node.shape.front(); ++i)
        rows.push_back(graph_.index(value, std::array{graph_.integer(i)}));
    }
    rows.front() = tied(rows.front());
    return graph_.stack(rows);
  }

  Program& test_;
  Graph& graph_;
  FreeParams params_;
  bool may_use_loops_;
  const Node& assertion_;
  NodeId zero_ = kNoNode;
  NodeId tie_ = kNoNode;
};

}  // namespace

std::optional<Program> tied_to_its_assert(const Program& program) {
  if (program.asserts.size() != 1 || !program.source || !has_form_of_a_test(*program.source))
    return std::nullopt;
  const Placement placement(program.graph, program.header.dialect);
  const std::vector<NodeId> ends = loose_ends(program, placement);
  Program test = copy_of(program);
  if (ends.empty()) return test;

  Tier tier(test);
  for (const NodeId id : ends) {
    if (!tier.add(id, placement.loop_of(id) != kNoNode)) return std::nullopt;
  }
  tier.finish();
  // An assert that was pulled into a loop cannot wait for what comes after that loop.
  if (placement.loop_of(program.asserts.front()) != kNoNode &&
      !order_all(test.graph, Placement(test.graph, test.header.dialect)).cycle.empty()) {
    return std::nullopt;
  }
  return test;
}

}  // namespace uir
