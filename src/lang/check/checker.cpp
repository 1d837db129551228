#include "lang/check/checker.h"

#include <algorithm>

#include "ir/limits.h"
#include "lang/check/bindings.h"
#include "lang/check/marks.h"
#include "lang/check/placed_rules.h"
#include "lang/check/versions.h"
#include "lang/data/data_file.h"
#include "lang/sugar/sugar.h"
#include "lang/types/typing.h"

namespace uir {
namespace {

class Checker {
 public:
  Checker(Program& program, const CheckOptions& options)
      : program_(program),
        source_(*program.source),
        graph_(program.graph),
        options_(options),
        checking_(source_, graph_),
        bindings_(checking_),
        versions_(checking_) {}

  Checking& run(bool wants_warnings) {
    try {
      for (StatementId id = 0; id < source_.statements.size(); ++id) {
        if (checking_.errors.size() >= kMostDiagnostics) return checking_;
        if (!bindings_.can_check(id) || !try_statement(id)) skip(id);
      }
      find_roots();
      check_whole_program(wants_warnings);
    } catch (const InvalidInput& past_a_limit) {
      checking_.errors.push_back(diagnostic_of(past_a_limit));
    }
    return checking_;
  }

 private:
  bool try_statement(StatementId id) {
    try {
      if (!bindings_.bind_directly(id)) bindings_.bind(id, build(bindings_.site_of(id)));
      return true;
    } catch (Refusal& refusal) {
      checking_.errors.push_back(std::move(refusal.error));
      return false;
    }
  }

  NodeId build(const Site& site) {
    const Origin origin{site.id};
    const bool is_sugar = info(site.op).op_class == OpClass::Sugar;
    graph_.set_origin(is_sugar ? origin.derived() : origin);
    const NodeId id = is_sugar ? expand_sugar(site, gradients_) : build_node(site);
    graph_.claim(id, origin);
    has_params_ = has_params_ || site.op == Op::Param;
    if (has_params_) expect_consistent_params(site, id);
    versions_.add(site, id);

    if (site.op == Op::Assert) program_.asserts.push_back(id);
    if (site.op == Op::Buffer) add_buffer(id);
    has_memory_ = has_memory_ || is_storage(site.op);
    return id;
  }

  void add_buffer(NodeId id) {
    program_.buffers.push_back(id);
    check_marks(checking_, id);
    if (graph_.buffer(graph_[id]).url.empty() || !options_.reads_data_files) return;
    const bool hashes =
        (options_.hashes_constants && !source_.was_checked) || !marks_of(graph_, id).is_constant;
    try {
      (hashes ? verify_data_file : find_data_file)(graph_, graph_[id],
                                                   {source_.data_folder, options_.fetch});
    } catch (const InvalidInput& error) {
      checking_.errors.push_back(diagnostic_of(error));
    }
  }

  // Notes which rules of the whole program the statement's absence could mislead.
  void skip(StatementId id) {
    bindings_.mark_failed(id);
    const SourceStatement& statement = source_.statements[id];
    const bool op_is_unknown = statement.is_broken && statement.op == Op::Const;
    const bool may_be_end = statement.op == Op::End || op_is_unknown;
    const bool may_sequence = may_be_end || statement.op == Op::After;
    const std::vector<NodeId> operands = bindings_.known_operands(id);
    if (statement.is_broken && may_sequence && (!op_is_unknown || statement.operands.count == 0)) {
      can_check_effects_ = can_check_placement_ = false;
    }
    for (const NodeId operand : operands) {
      const Op op = graph_[operand].op;
      if (op == Op::Load || is_memory(op) || is_effect(op) || !checking_.open.is_outside(operand)) {
        can_check_placement_ = false;
      }
      if (may_sequence) versions_.excuse(operand, may_be_end && !is_memory(op));
    }
  }

  void find_roots() {
    program_.node_of_statement = bindings_.take_nodes();
    std::ranges::stable_sort(program_.buffers, {}, [this](NodeId id) {
      const std::string_view slot = graph_.buffer(graph_[id]).slot;
      return std::pair(slot.size(), slot);
    });
    const StatementId out = source_.find("out");
    const NodeId node = out == kNoStatement ? kNoNode : program_.node_of_statement[out];
    if (node != kNoNode && graph_[node].is_value() && checking_.open.is_outside(node)) {
      program_.out = node;
    }
  }

  void check_whole_program(bool wants_warnings) {
    const Diagnostics& errors = checking_.errors;
    const size_t before = errors.size();
    if (can_check_effects_) versions_.finish();
    if (!has_memory_ || !can_check_placement_ || errors.size() > before) return;

    const Placement placement(graph_, source_.header.dialect);
    check_order(checking_, placement);
    if (!placement.conflicts().empty()) return;
    if (check_nesting(checking_, placement) &&
        std::ranges::count(errors, rule::kBounds, &Diagnostic::rule) == 0) {
      check_slices(checking_, placement);
      check_digits(checking_, placement);
    }
    if (wants_warnings && errors.empty()) find_warnings(checking_, placement);
  }

  Program& program_;
  const Source& source_;
  Graph& graph_;
  const CheckOptions& options_;
  Checking checking_;
  Bindings bindings_;
  Versions versions_;
  Gradients gradients_;
  bool has_params_ = false;
  bool has_memory_ = false;  // without it there are no loops, and any order will do
  bool can_check_effects_ = true;
  bool can_check_placement_ = true;
};

}  // namespace

Checked check(std::shared_ptr<const Source> source, Diagnostics syntax_errors,
              const CheckOptions& options, bool wants_warnings) {
  Checked result{{source->header, source}, std::move(syntax_errors)};
  // The reader gave up, so the rest of the program is missing.
  if (result.errors.size() >= kMostDiagnostics || source->statements.size() > limits::kStatements) {
    return result;
  }
  Checker checker(result.program, options);
  Checking& found = checker.run(wants_warnings);
  result.errors.insert(result.errors.end(), found.errors.begin(), found.errors.end());
  result.warnings = std::move(found.warnings);
  sort_by_position(*source, result.errors);
  sort_by_position(*source, result.warnings);
  return result;
}

}  // namespace uir
