// Which statements the GPU runs, and how. A kernel is one launch. The host runs the loops around
// kernels, and each run of other statements is a launch of a single thread.
#pragma once

#include <map>
#include <set>
#include <span>

#include "loops/nest/nest.h"

namespace uir::emit {

struct Plan;

struct Launch {
  std::span<const Statement> statements;
  bool is_kernel = false;
  int64_t threads = 1;
};

// All empty for a CPU.
struct Launches {
  std::map<NodeId, Launch> by_first_statement;
  std::map<NodeId, NodeId> first_of;  // for each statement of a launch, at any depth
  // A launch reads again what it needs of earlier reads. These would by then be out of date, so
  // their values wait in the arena.
  std::set<NodeId> saved_reads;

  // Whether one thread runs both statements, in one launch.
  bool share_a_thread(NodeId a, NodeId b) const;
};

Launches find_launches(const Plan& plan);

// Whether the statement is a kernel, or a loop around one.
bool has_kernel(const Graph& graph, const Statement& statement);

}  // namespace uir::emit
