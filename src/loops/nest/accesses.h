// Which storage a part of a nest reads and writes.
#pragma once

#include <set>
#include <vector>

#include "loops/nest/nest.h"

namespace uir {

// The reads and writes of a statement and of all that it holds, in program order.
std::vector<NodeId> accesses_in(const Graph& graph, const Statement& statement);
std::set<NodeId> storage_written_by(const Graph& graph, const Statement& statement);

// How many elements an access touches.
inline int64_t width_of(const Graph& graph, const Node& access) {
  return access.op == Op::Write ? graph[value_of(access)].size() : access.size();
}

}  // namespace uir
