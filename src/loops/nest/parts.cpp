// The parts are joined as programs, not as nests, since there a load can name the version that it
// wants. A loop may want one buffer's first version and another's last, which no order allows. So
// first versions are copied, and the next split knows such a copy for what it is.
#include "loops/nest/parts.h"

#include <algorithm>
#include <array>

#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/placement/placement.h"
#include "loops/nest/delinearize.h"
#include "loops/nest/linearize.h"

namespace uir {
namespace {

// The versions from a buffer to `last`.
std::vector<NodeId> versions_up_to(const Graph& graph, NodeId last) {
  std::vector<NodeId> versions{last};
  while (graph[versions.back()].op == Op::After)
    versions.push_back(graph[versions.back()].operands[0]);
  std::ranges::reverse(versions);
  return versions;
}

NodeId make_snapshot(Graph& graph, NodeId buffer) {
  const Node& node = graph[buffer];
  graph.set_origin(node.origin.derived("before"));
  const NodeId alloc = graph.alloc(node.dtype, node.size());
  const NodeId contents = graph.make(Op::Load, node.dtype, node.shape, {&buffer, 1});
  const NodeId store = graph.make(Op::Store, DType::Void, {}, std::array{alloc, contents});
  return graph.make(Op::After, node.dtype, node.shape, std::array{alloc, store});
}

// The buffer that `id` is a snapshot of, or kNoNode.
NodeId snapshot_source(const Graph& graph, NodeId id) {
  if (graph[id].op != Op::After) return kNoNode;
  const Node& store = graph[graph[id].operands[1]];
  if (store.op != Op::Store || graph[store.operands[0]].op != Op::Alloc) return kNoNode;
  const Node& load = graph[store.operands[1]];
  return load.op == Op::Load && graph[load.operands[0]].op == Op::Buffer ? load.operands[0]
                                                                         : kNoNode;
}

// Fills in parts.inputs with the versions that will be there whatever a pass does to the kernel.
std::vector<GivenVersion> choose_inputs(const Program& program, const Placement& placement,
                                        Parts& parts) {
  std::vector<GivenVersion> given;
  const auto give = [&](NodeId version, size_t buffer, size_t stores) {
    given.push_back({version, program.buffers[buffer]});
    parts.inputs.push_back({buffer, stores});
  };
  const auto is_settled = [&](NodeId after) {
    return !placement.has_forks() && placement.loop_of(after) == kNoNode &&
           placement.store_into(after) == kNoNode;
  };
  std::map<NodeId, size_t> position_of;
  for (const NodeId last : final_versions(program)) {
    const std::vector<NodeId> versions = versions_up_to(program.graph, last);
    const size_t buffer = position_of.size();
    position_of[versions.front()] = buffer;
    for (size_t stores = 0; stores < (parts.may_use_loops ? 1 : versions.size()); ++stores)
      give(versions[stores], buffer, stores);
    if (parts.may_use_loops && versions.size() > 1 && is_settled(last))
      give(last, buffer, Parts::Input::kAll);
  }
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    const NodeId buffer = snapshot_source(program.graph, id);
    if (buffer != kNoNode && is_settled(id)) give(id, position_of.at(buffer), 0);
  }
  return given;
}

class Joiner {
 public:
  explicit Joiner(const Parts& parts)
      : parts_(parts),
        result_(delinearize(parts.kernel)),
        graph_(result_.graph),
        kernel_size_(graph_.size()),
        checks_(delinearize(*parts.checks)),
        copy_(checks_.graph.size(), kNoNode) {
    for (NodeId last : final_versions(result_)) versions_.push_back(versions_up_to(graph_, last));
    for (size_t i = 0; i < parts.inputs.size(); ++i) inputs_[checks_.buffers[i]] = parts.inputs[i];
  }

  Program run() && {
    for (NodeId id = 0; id < checks_.graph.size(); ++id) {
      if (!inputs_.contains(id)) copy_[id] = copy_node(checks_.graph[id]);
    }
    for (NodeId id : checks_.asserts) result_.asserts.push_back(copy_[id]);
    if (checks_.out != kNoNode) result_.out = copy_[checks_.out];
    return std::move(result_);
  }

 private:
  // A node that merges with one of the kernel's must not rename it.
  NodeId copy_node(Node node) {
    std::vector<NodeId> operands;
    for (NodeId operand : node.operands) {
      if (copy_[operand] == kNoNode) copy_[operand] = version_for(inputs_.at(operand));
      operands.push_back(copy_[operand]);
    }
    const Origin origin = node.origin;
    if (origin.role == nullptr) node.origin = origin.derived();
    const NodeId id = graph_.rebuild(node, operands);
    if (origin.role == nullptr && id >= kernel_size_) graph_.claim(id, origin);
    return id;
  }

  NodeId version_for(Parts::Input input) {
    const std::vector<NodeId>& versions = versions_[input.buffer];
    if (input.stores == Parts::Input::kAll) return versions.back();
    if (!parts_.may_use_loops || versions.size() == 1) return versions.at(input.stores);
    const auto [snapshot, is_new] = snapshots_.try_emplace(input.buffer);
    if (is_new) snapshot->second = make_snapshot(graph_, versions.front());
    return snapshot->second;
  }

  const Parts& parts_;
  Program result_;
  Graph& graph_;
  NodeId kernel_size_;
  Program checks_;
  std::vector<NodeId> copy_;
  std::vector<std::vector<NodeId>> versions_;  // of each buffer, in the result
  std::map<NodeId, Parts::Input> inputs_;      // by the checks' buffer
  std::map<size_t, NodeId> snapshots_;
};

}  // namespace

Parts split(Program program) {
  program = inline_calls(std::move(program));
  const Placement placement(program.graph, program.header.dialect);
  Parts parts{.kernel = linearize_kernel(program, placement),
              .may_use_loops = may_use_loops(program.graph)};
  remove_dead_statements(parts.kernel);
  if (program.asserts.empty() && program.out == kNoNode) return parts;
  parts.checks = linearize_checks(program, placement, choose_inputs(program, placement, parts));
  remove_dead_statements(*parts.checks);
  return parts;
}

Program joined(const Parts& parts) {
  return parts.checks ? Joiner(parts).run() : delinearize(parts.kernel);
}

bool has_varying_trips(const Parts& parts) {
  return has_varying_trips(parts.kernel) || (parts.checks && has_varying_trips(*parts.checks));
}

}  // namespace uir
