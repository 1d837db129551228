// Prints the body of one function, as the plan has it. statements.cpp has declarations, reads and
// stores, and loops.cpp has the kinds of loop.
#pragma once

#include "emit/print/values.h"

namespace uir::emit {

class BodyPrinter {
 public:
  BodyPrinter(const Plan& plan, Platform& platform, const Names& file_names, Version version,
              Bases bases = {});

  // Names a parameter, which is storage or a value.
  std::string add_parameter(NodeId input);
  // What to pass for those of another function.
  std::vector<Expr> arguments_for(const Inputs& inputs, const Bases& bases = {});

  void print(const Statement& statement);
  // The two halves of that, for a loop: the allocs that start here, and the loop itself.
  void print_allocs_before(const Statement& statement);
  void print_loop(const Statement& loop);
  // One trip, whose counter must be known.
  void print_trip(const Statement& loop) { scope_.innermost().add(body_of(loop)); }
  void add(std::string_view text, NodeId source) {
    scope_.innermost().add(text, plan_.line_of(source));
  }
  Code finish() { return scope_.close(); }

  Version version() const { return version_; }
  Values& values() { return values_; }
  Scope& scope() { return scope_; }

 private:
  bool print_as_initializer(NodeId statement);
  void declare(NodeId alloc);
  void print_zeroing(NodeId alloc);
  void print_read(NodeId read);
  void print_store(NodeId write);
  std::optional<Expr> increment_of(NodeId write);

  void print_scalar_loop(const Statement& loop);
  void print_vector_loop(const Statement& loop, const Vectors::Loop& vector);
  void print_transposed_square(const Statement& outer);
  Code square_at(const Statement& outer, const std::optional<Expr>& first_row,
                 const std::optional<Expr>& first_lane);
  void print_landmark(NodeId loop);
  void print_prefetches(NodeId loop);
  Code body_of(const Statement& loop);
  void add_for(NodeId range, const std::string& counter, const Code& body, int64_t copies,
               int64_t step = 1);

  const Plan& plan_;
  const Graph& graph_;
  Platform& platform_;
  Version version_;
  Scope scope_;
  Operators operators_;
  Values values_;
  std::map<NodeId, std::string> cursors_;  // how far each stream has been prefetched
};

}  // namespace uir::emit
