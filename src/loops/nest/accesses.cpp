#include "loops/nest/accesses.h"

namespace uir {

std::vector<NodeId> accesses_in(const Graph& graph, const Statement& statement) {
  std::vector<NodeId> accesses;
  const auto collect = [&](NodeId id) {
    if (graph[id].op != Op::Range) accesses.push_back(id);
  };
  collect(statement.node);
  for_each_statement(statement.body, collect);
  return accesses;
}

std::set<NodeId> storage_written_by(const Graph& graph, const Statement& statement) {
  std::set<NodeId> written;
  for (NodeId id : accesses_in(graph, statement)) {
    if (graph[id].op == Op::Write) written.insert(storage_of(graph[id]));
  }
  return written;
}

}  // namespace uir
