#include "lang/check/test_file.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "lang/check/parsed_nodes.h"
#include "lang/text/parse.h"
#include "lang/types/free_params.h"

namespace uir {
namespace {

// The most that week 1 allows.
constexpr size_t kMostBytes = 4096;
constexpr size_t kMostNodes = 99;
constexpr size_t kMostEdges = 299;
constexpr size_t kMostCost = 999'999;

void expect_within_budget(const std::shared_ptr<const Source>& source, size_t used, size_t most,
                          std::string_view what) {
  if (used <= most) return;
  throw OverBudget(
      source,
      {{.rule = rule::kTestFiles,
        .message = fmt::format("the test has {} {}, and week 1 allows {}", used, what, most)}});
}

// What `root` reaches without entering a call's body, which is its first operand.
std::vector<bool> reached_from(const ParsedNodes& parsed, uint32_t root) {
  std::vector<bool> reached(parsed.nodes.size());
  reached[root] = true;
  for (uint32_t id = root + 1; id-- > 0;) {
    if (!reached[id]) continue;
    const ParsedNode& node = parsed.nodes[id];
    const size_t first = node.op == Op::Call ? 1 : 0;
    for (size_t i = first; i < node.operands.size(); ++i) reached[node.operands[i]] = true;
  }
  return reached;
}

// Each distinct call pays for its body anew, so costs can double at every level.
size_t static_cost(const ParsedNodes& parsed, const Program& program) {
  constexpr size_t kSaturated = size_t{1} << 56;
  std::vector<size_t> own;
  const auto total = [&](uint32_t root) {
    const std::vector<bool> reached = reached_from(parsed, root);
    size_t sum = 0;
    for (uint32_t id = 0; id <= root; ++id) sum += reached[id] ? own[id] : 0;
    return std::min(sum, kSaturated);
  };
  const auto own_cost = [&](const ParsedNode& node) -> size_t {
    switch (node.op) {
      case Op::Const:
      case Op::Param:
      case Op::Assert: return 0;
      case Op::Index: return 1;
      case Op::Stack: return std::max<size_t>(node.operands.size(), 1);
      case Op::Call: return 1 + total(node.operands[0]);
      default:  // the course counts any other op by its size
        return program.graph[program.node_of_statement[node.statement]].size();
    }
  };
  for (const ParsedNode& node : parsed.nodes) own.push_back(own_cost(node));
  return total(parsed.of_statement.back());
}

Diagnostics misplaced_asserts(const Program& program, const ParsedNodes& parsed) {
  const auto last = static_cast<StatementId>(parsed.of_statement.size() - 1);
  if (program.asserts.empty()) return {{last, rule::kTestFiles, "a test needs an assert"}};
  const StatementId first = program.graph[program.asserts[0]].origin.statement;
  if (program.asserts.size() > 1) {
    return {{program.graph[program.asserts[1]].origin.statement,
             rule::kTestFiles,
             "a test can have only one assert",
             "",
             {{first, "the first"}}}};
  }
  if (parsed.of_statement[last] == parsed.of_statement[first]) return {};
  return {{last, rule::kTestFiles, "a test ends with its assert", "", {{first, "the assert"}}}};
}

// If anything misses the last statement, something has no user at all. This gives only those.
std::vector<StatementId> unused_statements(const ParsedNodes& parsed) {
  std::vector<bool> is_used(parsed.nodes.size());
  is_used[parsed.of_statement.back()] = true;
  for (const ParsedNode& node : parsed.nodes) {
    for (const uint32_t operand : node.operands) is_used[operand] = true;
  }
  std::vector<StatementId> unused;
  for (StatementId id = 0; id < parsed.of_statement.size(); ++id) {
    if (!is_used[parsed.of_statement[id]]) unused.push_back(id);
  }
  return unused;
}

Diagnostics broken_test_rules(const Program& program, const ParsedNodes& parsed) {
  Diagnostics errors = misplaced_asserts(program, parsed);
  if (!errors.empty()) return errors;

  for (const StatementId id : unused_statements(parsed)) {
    if (errors.size() >= kMostDiagnostics) break;
    errors.push_back({id, rule::kTestFiles,
                      fmt::format("in a test everything feeds the assert, but %{} does not",
                                  printable(program.source->name_of(id)))});
  }
  FreeParams params(program.graph);
  for (const NodeId param : params.of(program.asserts[0])) {
    errors.push_back({program.graph[param].origin.statement, rule::kTestFiles,
                      "the assert uses this param outside any call, so it has no value"});
  }
  sort_by_position(*program.source, errors);
  return errors;
}

}  // namespace

Program read_test_file(Input input, const CheckOptions& options) {
  const bool has_budgets = input.week == 1;
  const std::string name = input.path.empty() ? "<stdin>" : input.path;
  const auto unread =
      std::make_shared<const Source>(Source{.name = name, .header = {.path = name}});
  if (has_budgets) expect_within_budget(unread, input.bytes.size(), kMostBytes, "bytes");
  if (has_byte_order_mark(input.bytes)) {
    throw InvalidProgram(unread, {{.rule = rule::kTestFiles,
                                   .message = "a test is UTF-8 with no byte-order mark",
                                   .span = {0, 0}}});
  }

  input.dialect = Dialect::Cmu10411;
  input.week = input.week.value_or(kDefaultWeek);
  const std::shared_ptr<const Source> source = read_source(std::move(input), options);
  const ParsedNodes parsed = parsed_nodes_of(*source);
  if (has_budgets) {
    size_t edges = 0;
    for (const ParsedNode& node : parsed.nodes) edges += node.operands.size();
    expect_within_budget(source, parsed.nodes.size(), kMostNodes, "nodes");
    expect_within_budget(source, edges, kMostEdges, "edges");
  }

  Program program = check_source(source, options);
  if (Diagnostics errors = broken_test_rules(program, parsed); !errors.empty()) {
    throw InvalidProgram(source, std::move(errors));
  }
  if (has_budgets) {
    expect_within_budget(source, static_cost(parsed, program), kMostCost, "units of static cost");
  }
  return program;
}

Diagnostics broken_test_rules(const Program& program) {
  return broken_test_rules(program, parsed_nodes_of(*program.source));
}

bool has_form_of_a_test(const Source& source) {
  if (source.header.dialect == Dialect::Classic ||
      std::ranges::count(source.statements, Op::Assert, &SourceStatement::op) != 1) {
    return false;
  }
  const ParsedNodes parsed = parsed_nodes_of(source);
  return parsed.nodes[parsed.of_statement.back()].op == Op::Assert &&
         unused_statements(parsed).empty();
}

}  // namespace uir
