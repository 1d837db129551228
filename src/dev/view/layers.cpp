// Each source line gets a digest of its ops, types and literals, which leaves out names and data.
// A layer is a run of lines that comes again at once with the same digests and the same wiring.
#include "dev/view/layers.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>

namespace uir {
namespace {

constexpr size_t kFewestStatements = 200;  // of a program that is folded
constexpr size_t kFewestCopies = 2;
constexpr size_t kFewestLinesFolded = 40;
// These two keep the search linear.
constexpr size_t kLongestLayer = 2000;
constexpr size_t kMostPeriodsTried = 64;

// All the statements of one source line, or of one node of a model.
struct Line {
  uint32_t origin;
  size_t digest;
  std::vector<size_t> uses;  // other lines, by index
};

// An atom's text, without the names in it. Those are added to `used`.
std::string shape_of(const Source& source, const Atom& atom, std::vector<StatementId>& used) {
  if (atom.key == Key::Slot || atom.key == Key::Data || atom.key == Key::Url ||
      atom.key == Key::Sha256)
    return "";
  if (atom.kind == Atom::Kind::Name) {
    used.push_back(atom.value);
    return "% ";
  }
  if (atom.kind != Atom::Kind::List) return std::string(source.at(atom.span)) + ' ';
  std::string text = "[";
  for (const Atom& element : source.elements(atom)) text += shape_of(source, element, used);
  return text + ']';
}

std::vector<Line> lines_of(const Source& source) {
  std::map<uint32_t, std::pair<std::string, std::vector<StatementId>>> by_origin;
  for (const SourceStatement& statement : source.statements) {
    auto& [text, used] = by_origin[statement.line];
    text.append("\n").append(spelling(statement.op)) += ' ';
    for (const Atom& atom : source.operands(statement)) text += shape_of(source, atom, used);
    for (const Atom& atom : source.attributes(statement)) text += shape_of(source, atom, used);
  }
  std::vector<Line> lines;
  lines.reserve(by_origin.size());
  for (const auto& [origin, found] : by_origin)
    lines.push_back({origin, std::hash<std::string>()(found.first)});
  for (Line& line : lines) {
    for (const StatementId id : by_origin[line.origin].second) {
      const auto used =
          std::ranges::lower_bound(lines, source.statements[id].line, {}, &Line::origin);
      line.uses.push_back(used - lines.begin());
    }
  }
  return lines;
}

// Whether the line `period` after `at` does the same. Each operand is the next layer's own, or is
// shared, or is of the same kind and from before the layer, as a weight that is declared on top.
bool comes_again(const std::vector<Line>& lines, size_t at, size_t period) {
  if (at + period >= lines.size() || lines[at].digest != lines[at + period].digest) return false;
  return std::ranges::equal(lines[at].uses, lines[at + period].uses, [&](size_t a, size_t b) {
    const bool are_alike = lines[a].digest == lines[b].digest;
    if (b == a + period) return b >= at || are_alike;
    return b == a || (b < at && are_alike);
  });
}

struct Run {
  size_t period = 0;
  size_t copies = 0;

  size_t length() const { return period * copies; }
};

Run longest_run_from(const std::vector<Line>& lines, size_t start) {
  Run best;
  size_t tried = 0;
  const size_t longest = std::min(kLongestLayer, (lines.size() - start) / (kFewestCopies + 1));
  for (size_t period = 1; period <= longest && tried < kMostPeriodsTried; ++period) {
    size_t length = 0;
    while (comes_again(lines, start + length, period)) ++length;
    tried += lines[start].digest == lines[start + period].digest ? 1 : 0;
    const Run run{period, length / period};
    if (run.copies >= kFewestCopies && run.length() > best.length()) best = run;
  }
  return best;
}

// A row with no origin, such as a comment or a brace, goes if the rows on both sides of it do.
void fold_rows_between(const std::vector<Row>& rows, std::vector<bool>& goes) {
  for (size_t next = 0, gap = 0; next < rows.size(); ++next) {
    if (rows[next].origin == 0) continue;
    if (gap > 0 && goes[gap - 1] && goes[next])
      std::fill(goes.begin() + gap, goes.begin() + next, true);
    gap = next + 1;
  }
}

// A copy's loop takes along the loads in it, whichever line they came from.
std::vector<bool> rows_that_go(const Listing& listing, const Repeats& repeats) {
  const std::vector<Row>& rows = listing.rows;
  std::vector<bool> goes;
  goes.reserve(rows.size());
  for (const Row& row : rows) {
    goes.push_back(is_folded(repeats, row.origin) ||
                   (row.loop != kNoRow && is_folded(repeats, rows[row.loop].origin)));
  }
  fold_rows_between(rows, goes);
  for (const Message& message : listing.messages) goes[message.row] = false;
  for (size_t id = 0; id < rows.size(); ++id) {
    for (RowId loop = goes[id] ? kNoRow : rows[id].loop; loop != kNoRow && goes[loop];
         loop = rows[loop].loop)
      goes[loop] = false;
  }
  return goes;
}

}  // namespace

Repeats find_repeats(const Program& program) {
  if (program.source->statements.size() < kFewestStatements) return {};
  const std::vector<Line> lines = lines_of(*program.source);
  Repeats repeats;
  for (size_t start = 0; start < lines.size(); ++start) {
    const Run run = longest_run_from(lines, start);
    if (run.length() < kFewestLinesFolded || lines[start].origin == 0) continue;
    const size_t last = start + run.period + run.length() - 1;
    repeats.push_back(
        {lines[start].origin, lines[start + run.period].origin, lines[last].origin, run.copies});
    start = last;
  }
  return repeats;
}

bool is_folded(const Repeats& repeats, uint32_t origin) {
  const auto found = std::ranges::lower_bound(repeats, origin, {}, &Repeat::last);
  return found != repeats.end() && origin >= found->folded;
}

Listing folded(Listing listing, const Repeats& repeats) {
  if (repeats.empty()) return listing;
  const std::vector<bool> goes = rows_that_go(listing, repeats);
  std::vector<Row> rows;
  std::vector<RowId> new_ids;
  for (size_t id = 0; id < goes.size(); ++id) {
    Row& row = listing.rows[id];
    if (!goes[id]) {
      rows.push_back(std::move(row));
    } else if (id > 0 && goes[id - 1]) {
      ++rows.back().folded;
    } else {
      rows.push_back({.number = row.number, .folded = 1});
    }
    new_ids.push_back(static_cast<RowId>(rows.size()) - 1);
  }
  for (Row& row : rows) {
    if (row.loop != kNoRow) row.loop = new_ids[row.loop];
    for (RowId& operand : row.operands) operand = new_ids[operand];
  }
  for (Message& message : listing.messages) message.row = new_ids[message.row];
  return {std::move(rows), std::move(listing.messages)};
}

}  // namespace uir
