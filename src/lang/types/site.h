// One statement as the typing rules see it: its operands are nodes already, and either dialect's
// lists look alike. It also words the errors that many rules share.
#pragma once

#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lang/text/diagnostic.h"
#include "lang/types/free_params.h"
#include "lang/types/open_ranges.h"
#include "lang/types/oracle_intervals.h"

namespace uir {

// The graph being built from a source, what is known of its nodes, and what is wrong so far.
struct Checking {
  Checking(const Source& text, Graph& nodes)
      : source(text),
        graph(nodes),
        open(nodes),
        intervals(nodes, text.header.dialect),
        params(nodes) {}

  bool is_classic() const { return source.header.dialect == Dialect::Classic; }
  StatementId statement_of(NodeId id) const { return graph[id].origin.statement; }
  // With the %.
  std::string name_of(NodeId id) const;
  Note note(NodeId id, std::string text) const { return {statement_of(id), std::move(text)}; }
  void warn(Diagnostic warning);

  const Source& source;
  Graph& graph;
  OpenRanges open;
  OracleIntervals intervals;
  FreeParams params;
  Diagnostics errors;
  Diagnostics warnings;
  // Shared by all bounds errors, so that many of them on one long chain stay quick.
  size_t explanation_steps_left = 4'000'000;
};

// The statement has no meaning, so those that use it are not checked.
struct Refusal : std::exception {
  explicit Refusal(Diagnostic why) : error(std::move(why)) {}
  const char* what() const noexcept override { return error.message.c_str(); }

  Diagnostic error;
};

// A shape, order, pads, data or limits.
struct LiteralList {
  Span span;
  std::vector<Scalar> values;
  Atoms elements;  // empty if the list is written in another statement

  Span span_of(size_t i) const { return elements.empty() ? span : elements[i].span; }
};

struct Site {
  Checking& checking;
  StatementId id;
  Op op;
  Atoms atoms;  // the operands as written, without the lists
  NodeIds operands;
  std::span<const LiteralList> lists;

  Graph& graph() const { return checking.graph; }
  const Node& operator[](size_t i) const { return checking.graph[operands[i]]; }
  std::string name(size_t i) const;
  std::string type(size_t i) const;
  // The list as this dialect writes it for `user`: `shape=[2 3]` or `[2 3]`.
  std::string spell_list(Op user, std::string_view list) const;

  std::string advice_to_convert(size_t i, DType wanted) const;

  // Null if it is not given.
  const Atom* attribute(Key key) const;
  std::string_view text_of(const Atom& atom) const { return checking.source.at(atom.span); }
  // These refuse the statement unless it gives a good one. `example` is a value to suggest.
  const Atom& required(Key key, std::string_view example) const;
  DType dtype() const;
  Shape integers(int64_t least) const;

  Diagnostic error(Span span, std::string_view broken_rule, std::string message,
                   std::string help = "") const;
  [[noreturn]] void refuse(Span span, std::string_view broken_rule, std::string message,
                           std::string help = "") const;
  // "OP takes WANTED, but A is T and B is U", for the `shown` operands. The first is marked.
  [[noreturn]] void refuse_types(std::initializer_list<size_t> shown, std::string_view broken_rule,
                                 std::string_view wanted, std::string help = "") const;

  void expect_count(size_t count) const;
  void expect_at_least(size_t count, std::string_view wanted) const;
  // Refuses memory and effects, from operand `first` on.
  void expect_values(size_t first = 0) const;
  void expect_i32_scalars(size_t first, std::string_view broken_rule, std::string_view what) const;
  // Refuses operands that depend on a counter. `what` is the subject of "... cannot be in a loop".
  void expect_outside_loops(std::string_view what, std::string_view help) const;
  void expect_tensor_outside_loops() const;
  void expect_scalars_in_week_one() const;
  void expect_within_limits(Dims shape) const;
};

// "1 operand", "2 operands".
std::string counted(size_t count, std::string_view one, std::string_view many = "");
std::string advice_to_add_a_point(int32_t literal);
std::string interval_text(Interval interval);

}  // namespace uir
