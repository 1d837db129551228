// The placed program: an ordinary imperative one, which is what the optimizing passes work on.
//
// A nest is a tree of three kinds of statement, each of them a node of its graph:
//   Read storage offset          takes one element, or a vector of them, at this moment
//   Write storage offset value
//   Range trips, with a body     a loop
// There are no versions, views, loads, stores or ends: order is position. Every other node is a
// pure expression of constants, counters and reads. It floats: it is not a statement, and it is
// computed wherever it is needed. So a pass can rewrite expressions freely without moving any
// access to memory. An expression uses only the counters around it and the reads in scope.
//
// linearize.h makes a nest of a program, and delinearize.h makes a program of a nest.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "ir/program.h"

namespace uir {

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  NodeId node;
  Block body;  // a loop's
};

struct Nest {
  // The graph may hold nodes that nothing uses. Asserts and %out are evaluated after the body.
  Program program;
  Block body;
  // For each alloc that starts as zeros on every trip of a thread loop or a kernel, that loop's
  // range.
  std::map<NodeId, NodeId> private_allocs;
  // Views, ends and afters have no node here. Their origins wait in this, under their op and the
  // statements that they belong to, so that they can come back with their own names and lines.
  std::map<std::tuple<Op, StatementId, StatementId>, Origin> absent_origins;

  // An empty nest for a pass to copy this one into.
  Nest sibling() const { return {.program = program.sibling(), .absent_origins = absent_origins}; }
};

inline NodeId storage_of(const Node& access) { return access.operands[0]; }
inline NodeId offset_of(const Node& access) { return access.operands[1]; }
inline NodeId value_of(const Node& write) { return write.operands[2]; }

// Calls visit(node id) on every statement in program order, a loop before its body.
template <typename Visit>
void for_each_statement(const Block& block, Visit&& visit) {
  for (const Statement& statement : block) {
    visit(statement.node);
    for_each_statement(statement.body, visit);
  }
}

// What is left of a nest's body when only `roots` matter: values, and the contents of buffers.
Block statements_needed_by(const Graph& graph, Block body, NodeIds roots);
// Drops the statements that no buffer, assert or %out depends on, and the loops that leaves empty.
void remove_dead_statements(Nest& nest);
// Leaves what compiled code does: asserts and %out mean nothing to C once loads have their places.
void keep_only_buffers(Nest& nest);

}  // namespace uir
