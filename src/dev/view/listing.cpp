// The text is cut at every newline and at the start of every statement, since 10-411 lets several
// statements share a line, or one run over several. Then each statement fills in its first row.
#include "dev/view/listing.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "lang/placement/placement.h"
#include "lang/text/print.h"
#include "lang/types/oracle_intervals.h"

namespace uir {
namespace {

constexpr size_t kLongestRow = 400;
constexpr size_t kLongestDefinition = 36;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// At least one, without their line ends.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t start = 0; start < text.size() || lines.empty();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start));
    if (lines.back().ends_with('\r')) lines.back().remove_suffix(1);
    start = end + 1;
  }
  return lines;
}

std::string_view kind_of(Op op) {
  if (op == Op::Range) return "loop";
  if (is_memory(op)) return "memory";
  return is_effect(op) || op == Op::Assert ? "effect" : "value";
}

class Lister {
 public:
  Lister(const Source& source, const Diagnostics& diagnostics) : source_(source) {
    cut_into_rows();
    for (const SourceStatement& statement : source.statements) describe(statement);
    for (const Diagnostic& diagnostic : diagnostics) attach(diagnostic);
  }

  void add_analyses(const Program& program);
  Listing take() { return std::move(listing_); }

 private:
  void cut_into_rows();
  void describe(const SourceStatement& statement);
  void attach(const Diagnostic& diagnostic);
  std::vector<RowId> operands_of(const SourceStatement& statement) const;

  RowId row_at(uint32_t offset) const {
    return static_cast<RowId>(std::ranges::upper_bound(starts_, offset) - starts_.begin()) - 1;
  }
  RowId row_of(StatementId id) const { return row_at(source_.statements[id].span.begin); }

  const Source& source_;
  Listing listing_;
  std::vector<uint32_t> starts_;  // each row's offset in the text
};

void Lister::cut_into_rows() {
  const std::string_view text = source_.text;
  auto next = source_.statements.begin();
  uint32_t number = 1;
  for (size_t start = 0; start < text.size() || starts_.empty();) {
    size_t end = std::min(text.find('\n', start), text.size());
    const bool has_statement = next != source_.statements.end() && next->span.begin < end;
    // A pass's origin comment is left off: the page shows origins in its own way.
    const size_t shown = has_statement && source_.has_header ? next->span.end : end;
    if (has_statement) ++next;
    const bool is_shared = next != source_.statements.end() && next->span.begin < end;
    if (is_shared) end = next->span.begin;

    std::string_view piece = text.substr(start, std::min(shown, end) - start);
    if (piece.ends_with('\r')) piece.remove_suffix(1);
    if (source_.has_header) piece = trimmed(piece);
    // A model's nodes are shown beside their statements, not as a list of comments.
    if (starts_.empty() || !source_.has_header || !piece.starts_with("# node ")) {
      starts_.push_back(start);
      listing_.rows.push_back({.text = printable(piece, kLongestRow), .number = number});
    }
    number += is_shared ? 0 : 1;
    start = is_shared ? end : end + 1;
  }
}

void Lister::describe(const SourceStatement& statement) {
  const RowId first = row_at(statement.span.begin);
  for (RowId id = first; id <= row_at(statement.span.end - 1); ++id) {
    listing_.rows[id].origin = statement.line;
  }
  if (statement.is_broken) return;
  const std::string_view text = source_.at(statement.span);
  Row& row = listing_.rows[first];
  row.name = fmt::format("%{}", source_.at(statement.name));
  row.definition = printable(trimmed(text.substr(text.find('=') + 1)), kLongestDefinition);
  row.operands = operands_of(statement);
}

std::vector<RowId> Lister::operands_of(const SourceStatement& statement) const {
  std::vector<RowId> rows;
  std::vector<Atoms> pending{source_.operands(statement)};
  for (size_t i = 0; i < pending.size(); ++i) {
    for (const Atom& atom : Atoms(pending[i])) {
      if (atom.kind == Atom::Kind::List) pending.push_back(source_.elements(atom));
      if (atom.kind == Atom::Kind::Name && atom.value != kNoStatement) {
        rows.push_back(row_of(atom.value));
      }
    }
  }
  return rows;
}

void Lister::attach(const Diagnostic& diagnostic) {
  RowId row = diagnostic.statement == kNoStatement ? 0 : row_of(diagnostic.statement);
  if (diagnostic.span.exists()) row = row_at(diagnostic.span.begin);
  listing_.messages.push_back(
      {row, diagnostic.severity, format_diagnostics(source_, {&diagnostic, 1})});
}

void Lister::add_analyses(const Program& program) {
  const Graph& graph = program.graph;
  const Placement placement(graph, program.header.dialect);
  OracleIntervals intervals(graph, program.header.dialect);
  for (StatementId statement = 0; statement < program.node_of_statement.size(); ++statement) {
    const NodeId id = program.node_of_statement[statement];
    if (id == kNoNode) continue;
    const Node& node = graph[id];
    Row& row = listing_.rows[row_of(statement)];
    row.type = type_text(node.dtype, node.shape);
    if (node.is_value() && node.dtype == DType::I32 && node.is_scalar()) {
      const Interval known = intervals.of(id);
      if (known != Interval::all()) row.interval = fmt::format("{}..{}", known.lo, known.hi);
    }
    // An alias of a range is a value: only the range's own statement opens the loop.
    const bool opens_loop = node.op == Op::Range && node.origin.statement == statement;
    row.kind = node.op == Op::Range && !opens_loop ? "value" : kind_of(node.op);
    if (!placement.is_live(id)) continue;
    const NodeId loop = opens_loop ? placement.parent_of(id) : placement.loop_of(id);
    if (loop != kNoNode) row.loop = row_of(graph[loop].origin.statement);
  }
}

}  // namespace

Listing list_source(const Source& source, const Diagnostics& diagnostics) {
  return Lister(source, diagnostics).take();
}

Listing list_program(const Program& program, const Diagnostics& warnings) {
  Lister lister(*program.source, warnings);
  lister.add_analyses(program);
  return lister.take();
}

Listing list_outline(const Program& program, const Outline& outline) {
  Listing listing;
  std::vector<RowId> open_loops;
  for (const OutlineLine& line : outline.lines) {
    const auto id = static_cast<RowId>(listing.rows.size());
    open_loops.resize(line.depth);
    Row row{.text = printable(line.text, kLongestRow),
            .number = static_cast<uint32_t>(id + 1),
            .origin = source_line(program, program.graph[line.node].origin),
            .loop = open_loops.empty() ? kNoRow : open_loops.back(),
            .absorbed = line.origins};
    std::erase(row.absorbed, row.origin);
    listing.rows.push_back(std::move(row));
    open_loops.push_back(id);
  }
  return listing;
}

Listing list_lines(std::string_view text, std::span<const uint32_t> origins) {
  Listing listing;
  for (const std::string_view line : lines_of(text)) {
    const auto index = static_cast<uint32_t>(listing.rows.size());
    listing.rows.push_back({.text = std::string(line),
                            .number = index + 1,
                            .origin = index < origins.size() ? origins[index] : 0});
  }
  return listing;
}

std::vector<std::string> statements_of(std::string_view printed) {
  std::vector<std::string> statements;
  for (const std::string_view line : lines_of(printed)) {
    const std::string_view statement = trimmed(line.substr(0, line.find('#')));
    if (!statement.empty()) statements.emplace_back(statement);
  }
  return statements;
}

}  // namespace uir
