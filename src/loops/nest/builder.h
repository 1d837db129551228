// Writes the statements of a nest in order, as one would by hand.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "loops/nest/nest.h"

namespace uir {

class Builder {
 public:
  explicit Builder(Nest& nest)
      : nest_(nest), graph_(nest.program.graph), open_{Statement{kNoNode}} {}

  Graph& graph() { return graph_; }

  // Inside a thread loop or a kernel, the alloc is private to it.
  NodeId alloc(DType dtype, int64_t size, const char* role);
  // Reading the same place twice in a row, with no write or loop between, makes one statement.
  NodeId read(NodeId storage, NodeId offset, Dims shape = {});
  void write(NodeId storage, NodeId offset, NodeId value);
  void append(Statement statement);

  void begin_loop(NodeId range);
  void end_loop();
  // The innermost loop that is open, or kNoNode.
  NodeId open_loop() const { return open_.back().node; }
  // Calls body(), and puts the statements that it makes just before that loop.
  void before_open_loop(const std::function<void()>& body);
  // Calls body(). At top level, the statements that it makes are kept together in a loop of one
  // trip, so that they become one C function with their scratch as its locals.
  void as_one_statement(const std::function<void()>& body);

  // Only within that: calls body(), and puts its statements at top level, ahead of all the others.
  void ahead_of_statement(const std::function<void()>& body);

  // Calls body(counter) to fill a new loop. A plain loop of one trip is just its body.
  template <typename Body>
  void loop(int64_t trips, const char* role, Body body, Axis axis = Axis::Loop) {
    if (trips == 1 && (axis == Axis::Loop || axis == Axis::Upcast)) {
      body(graph_.integer(0));
    } else if (trips > 0) {
      const NodeId range = counter(trips, role, axis);
      begin_loop(range);
      body(range);
      end_loop();
    }
  }
  // A range for a loop that is not begun yet.
  NodeId counter(int64_t trips, const char* role, Axis axis = Axis::Loop);

  // The thread loop or the kernel that is open, or kNoNode.
  NodeId thread() const;
  Block finish() && { return std::move(open_.front().body); }

 private:
  Nest& nest_;
  Graph& graph_;
  std::vector<Statement> open_;
  size_t statement_start_ = 0;  // in the top level
  std::map<std::pair<NodeId, NodeId>, NodeId> recent_reads_;
};

// Sets the origin of the nodes that a graph's builders make, for as long as it lives.
class OriginScope {
 public:
  OriginScope(Graph& graph, Origin origin) : graph_(graph), outer_(graph.origin()) {
    graph.set_origin(origin);
  }
  OriginScope(const OriginScope&) = delete;
  OriginScope& operator=(const OriginScope&) = delete;
  ~OriginScope() { graph_.set_origin(outer_); }

 private:
  Graph& graph_;
  Origin outer_;
};

// The usual name for the counter of the nth axis that is kept, or of the nth that is folded away.
const char* kept_axis_name(size_t n);
const char* folded_axis_name(size_t n);

}  // namespace uir
