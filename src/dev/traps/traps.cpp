// Makes tests of the paragraphs. A paragraph's results are the statements that nothing uses, and
// each of its uses watches them in its own way:
//
//   run                          an assert on each, for each row
//   render                       each is stored, and the rows are loaded, so that nothing folds
//   simplify, simplify=N         each is %out in turn, of params, and must not grow, or have N ops
//   fold                         the same, for each row, and no op may be left
//   cuda, cuda-invalid           none: the buffers are the results
//   pass, assert_fail, invalid   none: it has its own asserts, and that is their verdict
#include "dev/traps/traps.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include <fmt/core.h>

#include "dev/draft/author.h"
#include "dev/draft/cuda_test.h"
#include "dev/draft/op_limit.h"
#include "dev/draft/week.h"
#include "dev/traps/notation.h"
#include "dev/traps/paragraph.h"
#include "lang/check/test_file.h"
#include "lang/text/words.h"
#include "run/interpreter.h"

namespace uir {
namespace {

using Row = Paragraph::Words;

struct Result {
  std::string name;
  NodeId id;
};

std::vector<Result> results_of(const Program& program) {
  const Draft draft = draft_of(*program.source);
  const Names used = used_names(draft);
  std::vector<Result> results;
  for (size_t i = 0; i < draft.lines.size(); ++i) {
    const Line& line = draft.lines[i];
    if (!used.contains(line.name) && line.op != Op::Buffer)
      results.push_back({line.name, program.node_of_statement[i]});
  }
  return results;
}

bool is_scratch(const Graph& graph, NodeId version) {
  while (!is_storage(graph[version].op)) version = graph[version].operands[0];
  return graph[version].op == Op::Alloc;
}

// Nothing if it has a runtime error.
std::optional<Tensor> value_of(const Program& program, NodeId id) {
  try {
    return Interpreter(program, {&id, 1}).value_of(id);
  } catch (const RuntimeError&) {
    return std::nullopt;
  }
}

class TrapMaker {
 public:
  TrapMaker(const Paragraph& paragraph, const Header& header, std::vector<Trap>& traps)
      : paragraph_(paragraph), header_(header), traps_(traps) {}

  void make(const std::string& use) {
    if (use == "run") {
      for (const Row& row : paragraph_.rows) make_run(with_literals(row));
    } else if (use == "fold") {
      for (const Row& row : paragraph_.rows) make_simplify(with_literals(row), 0, /*folds=*/true);
    } else if (use.starts_with("simplify")) {
      const size_t sign = use.find('=');
      make_simplify(read_program(written({}), header_),
                    sign == std::string::npos ? SIZE_MAX : std::stoul(use.substr(sign + 1)));
    } else if (use == "render") {
      if (header_.week >= week::kMemory) make_render();
    } else if (use.starts_with("cuda")) {
      make_cuda(/*is_in_form=*/use == "cuda");
    } else {
      add_run(written({}), use);
    }
  }

 private:
  std::string written(const Row& literals) const {
    Notation notation(header_.dialect);
    for (size_t i = 0; i < literals.size(); ++i) notation.bind(paragraph_.inputs[i], literals[i]);
    for (const std::string& line : paragraph_.lines) notation.add(line);
    return notation.text();
  }
  Program with_literals(const Row& row) const { return read_program(written(row), header_); }

  void add(TestKind kind, const std::string& directive, const std::string& text) {
    traps_.push_back(
        {paragraph_.week, 0, kind,
         fmt::format("# {}\n# {} {}\n# {} forgetting that {}\n{}", directive, kRuleLabel,
                     paragraph_.rule, kMistakeLabel, paragraph_.mistake, text)});
  }

  // A trap that has another verdict, or breaks another rule, would miss its aim.
  void add_run(const std::string& text, std::string_view verdict) {
    const Input input{.bytes = text, .dialect = header_.dialect, .week = header_.week};
    std::string found;
    try {
      const bool is_classic = header_.dialect == Dialect::Classic;
      found = expectation_for(
          Interpreter(is_classic ? read_program(input) : read_test_file(input)).check_asserts());
    } catch (const InvalidProgram& error) {
      const bool is_about_it = !paragraph_.rule.starts_with("docs/language.md") ||
                               rule_link(error.errors.front().rule) == paragraph_.rule;
      if (verdict != "invalid" || !is_about_it) throw;
      found = verdict;
    }
    if (found != verdict) throw std::logic_error(fmt::format("it gives {}:\n{}", found, text));
    add(TestKind::Run, fmt::format("expect: {}", verdict), text);
  }

  // One test for each result, since 10-411 allows only one assert.
  void make_run(const Program& program) {
    for (const Result& result : results_of(program)) {
      Draft draft = cone_of(draft_of(*program.source), result.name);
      const Node& node = program.graph[result.id];
      const std::optional<Tensor> value = value_of(program, result.id);
      Author author(draft);
      const Word found =
          node.is_value() ? Word{result.name} : author.add(Op::Load, {{result.name}});
      author.assert_equal(
          found, value.value_or(Tensor{
                     node.dtype, {node.shape.begin(), node.shape.end()}, Bits(node.size())}));
      draft.lines.insert(draft.lines.end(), author.lines.begin(), author.lines.end());
      add_run(to_text(draft), value ? "pass" : "invalid");
    }
  }

  void make_simplify(const Program& program, size_t limit, bool folds = false) {
    for (const Result& result : results_of(program)) {
      Draft draft = cone_of(draft_of(*program.source), result.name);
      draft.lines.back().name = kOutName;
      const size_t growth = limit_against_growth(read_program(to_text(draft), header_));
      const bool cannot_fold = folds && !value_of(program, result.id);
      add(TestKind::Simplify,
          fmt::format("simplify: max_ops={}", cannot_fold ? growth : std::min(limit, growth)),
          to_text(draft));
    }
  }

  bool has_runtime_error(const Row& row) const {
    const Program program = with_literals(row);
    return std::ranges::any_of(results_of(program),
                               [&](const Result& one) { return !value_of(program, one.id); });
  }

  // One test has all the rows, since building C is slow.
  void make_render() {
    Notation notation(header_.dialect);
    for (const Row& row : paragraph_.rows) {
      if (has_runtime_error(row)) continue;
      for (size_t i = 0; i < row.size(); ++i) {
        notation.add(
            fmt::format("{} = load (at (buffer 1 dtype={} data=[{}]) 0)", paragraph_.inputs[i],
                        spelling(parse_literal(row[i], header_.dialect).value.dtype), row[i]));
      }
      for (const std::string& line : paragraph_.lines) notation.add(line);
    }
    const Program program = read_program(notation.text(), header_);
    Draft draft = draft_of(*program.source);
    Author author(draft);
    for (const Result& result : results_of(program)) {
      const Node& node = program.graph[result.id];
      if (node.is_value()) {
        author.store_in_new_buffer({result.name}, node);
      } else if (is_scratch(program.graph, result.id)) {
        author.store_in_new_buffer(author.add(Op::Load, {{result.name}}), node);
      }
    }
    draft.lines.insert(draft.lines.end(), author.lines.begin(), author.lines.end());
    add(TestKind::Render, "render\n# max_bytes: 1000000", to_text(draft));
  }

  void make_cuda(bool is_in_form) {
    const Program program = with_literals({});
    const std::string why_not = why_not_kernel_form(program);
    if (why_not.empty() != is_in_form) throw std::logic_error("wrong about its form: " + why_not);
    add(TestKind::RenderCuda, cuda_directive_for(program), program.source->text);
  }

  const Paragraph& paragraph_;
  const Header& header_;
  std::vector<Trap>& traps_;
};

std::vector<Trap> make_all(const Header& header) {
  std::vector<Trap> traps;
  for (const Paragraph& paragraph : paragraphs_for(header)) {
    for (const std::string& use : paragraph.uses) {
      try {
        TrapMaker(paragraph, header, traps).make(use);
      } catch (const std::exception& error) {
        if (!header.has_loops()) continue;  // week 1 of 10-411 lacks much, such as f32
        throw std::logic_error(fmt::format("the trap \"{}\": {}", paragraph.mistake, error.what()));
      }
    }
  }
  return traps;
}

}  // namespace

std::vector<Trap> traps_for(const Header& header, std::optional<TestKind> kind) {
  std::vector<Trap> traps = make_all(header);
  // Some tests of week 1's paragraphs have to wait for memory, or in 10-411 for f32.
  std::set<std::string> of_week_1;
  for (const Trap& trap : make_all({header.dialect, 1})) of_week_1.insert(trap.text);
  std::map<int, int> counts;
  for (Trap& trap : traps) {
    if (!of_week_1.contains(trap.text)) trap.week = std::max(trap.week, week::kMemory);
    trap.number = ++counts[trap.week];
  }
  std::erase_if(traps, [&](const Trap& trap) { return trap.kind != kind.value_or(trap.kind); });
  std::ranges::stable_sort(traps, {}, [&](const Trap& trap) {
    return std::tuple(trap.week != header.week, trap.kind >= TestKind::Render, trap.week);
  });
  return traps;
}

}  // namespace uir
