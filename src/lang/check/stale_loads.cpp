// Reading a version and then updating it is usual, so a load counts as stale only if it is written
// below the store, or if no store is computed from it. Equal loads are one node wherever they are
// written, so this follows the statements and not the graph.
#include "lang/check/stale_loads.h"

#include <optional>
#include <vector>

#include <fmt/core.h>

#include "lang/placement/placement.h"
#include "lang/text/print.h"
#include "lang/text/uses.h"

namespace uir {
namespace {

class History {
 public:
  explicit History(const Program& program)
      : graph_(program.graph),
        placement_(graph_, program.header.dialect),
        offsets_(graph_.size(), 0),
        next_store_(graph_.size(), kNoNode),
        steps_left_(2 * size_t{graph_.size()}) {
    std::vector<NodeId> last_store(graph_.size(), kNoNode);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::View) {
        const std::optional<int64_t> base = offsets_[node.operands[0]];
        const std::optional<int64_t> own = graph_.integer_value(node.operands[1]);
        offsets_[id] = base && own ? std::optional(*base + *own) : std::nullopt;
      } else if (is_store(node.op) && placement_.is_live(id)) {
        NodeId& last = last_store[placement_.storage_of(id)];
        if (last != kNoNode) next_store_[last] = id;
        last = id;
      }
    }
  }

  // The first store that may change what this load has read, or kNoNode.
  NodeId store_missed_by(NodeId load) {
    NodeId store = placement_.store_into(placement_.version_of(load));
    for (; store != kNoNode && !may_overlap(load, store); store = next_store_[store]) {
      if (steps_left_ == 0) return kNoNode;
      --steps_left_;
    }
    return store;
  }

  // The first version that has the store, and that the load could read where it is; or kNoNode.
  NodeId version_with(NodeId store, NodeId load) const {
    for (NodeId id = store; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::After && placement_.storage_of(id) == placement_.storage_of(store) &&
          placement_.is_live(id) &&
          placement_.encloses(placement_.loop_of(id), placement_.loop_of(load)))
        return id;
    }
    return kNoNode;
  }

  NodeId version_of(NodeId load) const { return placement_.version_of(load); }

 private:
  bool may_overlap(NodeId load, NodeId store) const {
    const NodeId read = graph_[load].operands[0];
    const NodeId written = graph_[store].operands[0];
    const std::optional<int64_t> a = offsets_[read];
    const std::optional<int64_t> b = offsets_[written];
    if (!a || !b || graph_[store].op == Op::Mma) return true;
    return *a < *b + graph_[written].size() && *b < *a + graph_[read].size();
  }

  const Graph& graph_;
  Placement placement_;
  std::vector<std::optional<int64_t>> offsets_;  // into the storage, where they are constants
  std::vector<NodeId> next_store_;               // into the same storage
  size_t steps_left_;                            // shared by all loads, to keep the time linear
};

std::string hint(const Program& program, const History& history, StatementId load, NodeId store) {
  const auto name = [&](NodeId id) { return source_name(program, program.graph[id].origin); };
  const NodeId node = program.node_of_statement[load];
  const std::string_view old = name(history.version_of(node));
  std::string text =
      fmt::format("  hint: %{} reads %{}, the version from before the store %{} on line {}\n",
                  program.source->name_of(load), old, name(store),
                  source_line(program, program.graph[store].origin));
  const NodeId newer = history.version_with(store, node);
  if (newer == kNoNode) return text + "  to see that store, load from an `after` of it\n";
  return text +
         fmt::format("  to see that store, load from %{0}, or from a view of %{0}\n", name(newer));
}

}  // namespace

std::string hint_on_stale_load(const Program& program, StatementId assertion) {
  const Source& source = *program.source;
  const size_t count = source.statements.size();
  if (assertion >= count || program.node_of_statement.size() != count) return "";
  std::vector<bool> is_asserted(count);
  std::vector<bool> is_stored(count);
  is_asserted[assertion] = true;
  for (size_t id = 0; id < count; ++id) is_stored[id] = is_store(source.statements[id].op);
  mark_operands(source, is_asserted);
  mark_operands(source, is_stored);

  History history(program);
  for (StatementId id = assertion; id-- > 0;) {
    if (!is_asserted[id] || source.statements[id].op != Op::Load) continue;
    const NodeId store = history.store_missed_by(program.node_of_statement[id]);
    if (store == kNoNode) continue;
    if (id > program.graph[store].origin.statement || !is_stored[id]) {
      return hint(program, history, id, store);
    }
  }
  return "";
}

}  // namespace uir
