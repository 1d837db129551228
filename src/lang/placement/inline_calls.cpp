// Calls are expanded from the top down, each in a frame that holds its arguments. From the bottom
// up, a chain of n calls would copy bodies of size 1, 2, ... n.
#include "lang/placement/inline_calls.h"

#include <algorithm>
#include <tuple>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>
#include <fmt/core.h>

#include "ir/error.h"
#include "ir/limits.h"
#include "lang/text/rules.h"

namespace uir {
namespace {

// The operands that belong to the node's own frame: all but a call's body.
NodeIds arguments_of(const Node& node) {
  return node.operands.subspan(node.op == Op::Call ? 1 : 0);
}

// The nodes that one frame computes, in order.
std::vector<NodeId> frame_nodes(const Graph& graph, NodeIds roots) {
  absl::flat_hash_set<NodeId> seen(roots.begin(), roots.end());
  std::vector<NodeId> nodes(seen.begin(), seen.end());
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (NodeId operand : arguments_of(graph[nodes[i]])) {
      if (seen.insert(operand).second) nodes.push_back(operand);
    }
  }
  std::ranges::sort(nodes);
  return nodes;
}

class Inliner {
 public:
  Inliner(const Graph& from, Graph& to, bool strict) : from_(from), to_(to), strict_(strict) {}

  // Copies the roots and what they use, and records the copies in `new_ids`.
  void copy(NodeIds roots, std::vector<NodeId>& new_ids) {
    const std::vector<NodeId> nodes = frame_nodes(from_, roots);
    frames_.push_back({&nodes});
    while (frames_.size() > 1 || !frames_.back().is_finished()) {
      if (frames_.back().is_finished()) {
        finish_call();
      } else {
        step(frames_.back());
      }
    }
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (new_ids[nodes[i]] == kNoNode) new_ids[nodes[i]] = frames_.back().copies[i];
    }
    frames_.clear();
  }

 private:
  struct Frame {
    const std::vector<NodeId>* nodes;
    std::vector<NodeId> arguments;
    CallId call = kNoCall;
    std::vector<NodeId> copies;  // of the first nodes

    bool is_finished() const { return copies.size() == nodes->size(); }
    NodeId copy_of(NodeId id) const {
      return copies[std::ranges::lower_bound(*nodes, id) - nodes->begin()];
    }
  };

  void step(Frame& frame) {
    Node node = from_[(*frame.nodes)[frame.copies.size()]];
    std::vector<NodeId> operands;
    for (NodeId operand : arguments_of(node)) operands.push_back(frame.copy_of(operand));
    if (frame.call != kNoCall) node.origin = {node.origin.statement, frame.call, ""};

    if (node.op == Op::Param && frame.call != kNoCall) {
      frame.copies.push_back(frame.arguments[node.attribute]);
    } else if (node.op != Op::Call) {
      frame.copies.push_back(to_.rebuild(node, operands));
    } else if (const auto known = results_.find(std::pair(node.operands[0], operands));
               known != results_.end()) {
      frame.copies.push_back(known->second);
    } else {
      start_call(node, std::move(operands));
    }
  }

  void start_call(const Node& call, std::vector<NodeId> arguments) {
    const auto [body, is_new] = bodies_.try_emplace(call.operands[0]);
    if (is_new) body->second = frame_nodes(from_, call.operands.first(1));
    copied_ += body->second.size();
    if (copied_ > limits::kInlinedNodes) {
      const Origin outermost = frames_.size() > 1 ? to_.call_site(frames_[1].call) : call.origin;
      throw InvalidInput(outermost, rule::kLimits,
                         fmt::format("inlining calls makes more nodes than the limit of {}",
                                     limits::kInlinedNodes));
    }
    frames_.push_back({&body->second, std::move(arguments), to_.add_call_site(call.origin)});
  }

  void finish_call() {
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    NodeId result = frame.copies.back();
    if (strict_) result = held_until_computed(result, frame);
    results_.emplace(std::pair(frame.nodes->back(), std::move(frame.arguments)), result);
    frames_.back().copies.push_back(result);
  }

  NodeId held_until_computed(NodeId result, const Frame& frame) {
    std::vector<NodeId> ignored = frame.arguments;
    for (NodeId id : *frame.nodes) {
      if (from_[id].op == Op::Param) ignored[from_[id].attribute] = kNoNode;
    }
    std::erase(ignored, kNoNode);
    if (ignored.empty()) return result;
    ignored.insert(ignored.begin(), result);
    to_.set_origin(to_.call_site(frame.call).derived());
    return to_.make(Op::Hold, to_[result].dtype, to_[result].shape, ignored);
  }

  const Graph& from_;
  Graph& to_;
  bool strict_;
  std::vector<Frame> frames_;
  absl::node_hash_map<NodeId, std::vector<NodeId>> bodies_;
  absl::flat_hash_map<std::pair<NodeId, std::vector<NodeId>>, NodeId> results_;
  size_t copied_ = 0;
};

// Marks the nodes with such an op, and all that use them.
std::vector<bool> dependents_of(const Graph& graph, std::initializer_list<Op> ops) {
  std::vector<bool> depends(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    depends[id] =
        std::ranges::count(ops, node.op) != 0 ||
        std::ranges::any_of(node.operands, [&](NodeId operand) { return depends[operand]; });
  }
  return depends;
}

}  // namespace

bool has_calls(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::Call) return true;
  }
  return false;
}

Program inline_calls(Program program, const InlineOptions& options) {
  const Graph& graph = program.graph;
  if (!has_calls(graph)) return program;

  const std::vector<bool> touches = dependents_of(graph, {Op::Buffer, Op::Alloc, Op::Range});
  std::vector<NodeId> lazy = options.keep;
  std::vector<NodeId> strict;
  if (program.out != kNoNode) lazy.push_back(program.out);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (touches[id]) {
      lazy.push_back(id);
    } else if (graph[id].op == Op::Assert) {
      (options.strict_arguments ? strict : lazy).push_back(id);
    }
  }

  // The part of a body that needs no param is copied as itself, so that its name and its place do
  // not depend on whether an assert uses it too.
  std::vector<NodeId> copied = lazy;
  const std::vector<bool> varies = dependents_of(graph, {Op::Param, Op::Call});
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!varies[id] && graph[id].is_value()) copied.push_back(id);
  }

  Program inlined = program.sibling();
  std::vector<NodeId> new_ids(graph.size(), kNoNode);
  Inliner(graph, inlined.graph, false).copy(copied, new_ids);
  Inliner(graph, inlined.graph, true).copy(strict, new_ids);
  inlined.adopt_roots(program, new_ids);

  // An argument that its body ignores is gone, and must not count as the user of a load.
  for (NodeId& id : lazy) id = new_ids[id];
  std::vector<NodeId> final_ids;
  Program result = pruned(inlined, lazy, final_ids);
  result.node_of_statement = std::move(program.node_of_statement);
  for (NodeId& id : result.node_of_statement) {
    id = id == kNoNode || new_ids[id] == kNoNode ? kNoNode : final_ids[new_ids[id]];
  }
  return result;
}

}  // namespace uir
