#include "loops/simplify/stored_values.h"

#include <vector>

#include "loops/nest/linear.h"

namespace uir {
namespace {

// Each access is compared with this many earlier writes to its storage, at most.
constexpr size_t kRememberedWrites = 16;

class StoredValues {
 public:
  explicit StoredValues(const Graph& graph) : graph_(graph) {}

  void visit(const Block& block) {
    for (const Statement& statement : block) {
      switch (graph_[statement.node].op) {
        case Op::Read: read(statement.node); break;
        case Op::Write: write(graph_[statement.node]); break;
        default:  // the only other statement is a loop
          // A trip may follow another, and there may be no trip at all.
          forget_what_is_written(statement.body);
          visit(statement.body);
          forget_what_is_written(statement.body);
      }
    }
  }

  std::map<NodeId, NodeId> found;

 private:
  struct Written {
    Linear offset;
    NodeId value;
  };

  void forget_what_is_written(const Block& block) {
    for_each_statement(block, [&](NodeId id) {
      if (graph_[id].op == Op::Write) written_.erase(storage_of(graph_[id]));
    });
  }

  void write(const Node& access) {
    const Linear offset = linear_form(graph_, offset_of(access));
    const int64_t size = graph_[value_of(access)].size();
    std::vector<Written>& earlier = written_[storage_of(access)];
    std::erase_if(earlier, [&](const Written& other) {
      const int64_t distance = static_cast<int32_t>(offset.constant - other.offset.constant);
      return offset.terms != other.offset.terms ||
             (distance > -size && distance < graph_[other.value].size());
    });
    if (earlier.size() == kRememberedWrites) earlier.erase(earlier.begin());
    earlier.push_back({offset, value_of(access)});
  }

  void read(NodeId id) {
    const Node& access = graph_[id];
    const auto earlier = written_.find(storage_of(access));
    if (earlier == written_.end()) return;
    const Linear offset = linear_form(graph_, offset_of(access));
    for (const Written& other : earlier->second) {
      if (offset.terms != other.offset.terms) continue;
      const NodeId part =
          part_of(other.value, offset.constant - other.offset.constant, access.shape);
      if (part != kNoNode) found[id] = part;
    }
  }

  // The node for what a read of this shape finds, `start` elements into a stored value.
  NodeId part_of(NodeId value, int64_t start, Dims shape) const {
    const Node& node = graph_[value];
    if (!node.is_scalar() && node.op != Op::Stack) return kNoNode;
    if (start == 0 && same_shape(shape, node.shape)) return value;
    const bool is_element = !node.is_scalar() && shape.empty() && start >= 0 && start < node.size();
    return is_element ? node.operands[start] : kNoNode;
  }

  const Graph& graph_;
  std::map<NodeId, std::vector<Written>> written_;  // by storage; no two overlap
};

}  // namespace

std::map<NodeId, NodeId> find_stored_values(const Nest& nest) {
  StoredValues search(nest.program.graph);
  search.visit(nest.body);
  return std::move(search.found);
}

}  // namespace uir
