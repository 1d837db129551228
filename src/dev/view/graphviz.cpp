#include "dev/view/graphviz.h"

#include <algorithm>
#include <map>
#include <set>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "support/process.h"

namespace uir {
namespace {

// Past these, a whole graph is too large to read, and slow to lay out.
constexpr size_t kMostDrawn = 300;
constexpr size_t kMostRanksCrossed = 2000;
constexpr double kMostSeconds = 10;

// A value that is used all the way down a graph has long edges, on which `dot` can take minutes.
size_t ranks_crossed(const std::vector<Row>& rows) {
  std::vector<size_t> ranks(rows.size());
  std::vector<size_t> first_uses(rows.size(), SIZE_MAX);
  for (size_t id = 0; id < rows.size(); ++id) {
    for (const RowId used : rows[id].operands) ranks[id] = std::max(ranks[id], ranks[used] + 1);
    for (const RowId used : rows[id].operands)
      first_uses[used] = std::min(first_uses[used], ranks[id]);
  }
  size_t crossed = 0;
  for (size_t id = 0; id < rows.size(); ++id) {
    for (const RowId used : rows[id].operands) crossed += ranks[id] - first_uses[used];
  }
  return crossed;
}

// Inside a quoted label, Graphviz gives a meaning to backslashes and to HTML entities.
std::string escaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

std::string_view look_of(const Row& row) {
  if (row.kind == "memory") return R"(shape=cylinder color="#b7791f" fillcolor="#fdf0d5")";
  if (row.kind == "effect") return R"(style=filled color="#b83280" fillcolor="#fde8f3")";
  if (row.kind == "loop") return R"(color="#2f855a" fillcolor="#def7e5")";
  return R"(color="#3b6fd4" fillcolor="#e8f0fe")";
}

class Drawing {
 public:
  explicit Drawing(const Listing& listing) : rows_(listing.rows) {
    for (RowId id = 0; id < static_cast<RowId>(rows_.size()); ++id) {
      if (!rows_[id].name.empty()) members_[rows_[id].loop].push_back(id);
    }
  }

  std::string block(RowId loop, const std::string& indent) {
    std::string out;
    for (const RowId id : members_[loop]) {
      if (rows_[id].kind != "loop") {
        out += indent + node(id);
        continue;
      }
      out += fmt::format("{0}subgraph cluster_{1} {{\n{0}  label=\"loop {2}\"\n{0}  {3}", indent,
                         id, escaped(rows_[id].name), node(id));
      out += block(id, indent + "  ") + indent + "}\n";
    }
    return out;
  }

  std::string edges() const {
    std::string out;
    for (size_t user = 0; user < rows_.size(); ++user) {
      for (const RowId used : std::set(rows_[user].operands.begin(), rows_[user].operands.end())) {
        const bool is_memory = rows_[used].kind == "memory" || rows_[used].kind == "effect";
        out += fmt::format("  r{} -> r{}{}\n", used, user,
                           is_memory ? R"( [class=memory style=dashed color="#b7791f"])" : "");
      }
    }
    return out;
  }

 private:
  std::string node(RowId id) const {
    const Row& row = rows_[id];
    const std::string type = row.type.empty() || row.type == "void" ? "" : " : " + row.type;
    return fmt::format("r{0} [label=\"{1}{2}\\n{3}\" class=\"{4} r{0}\" {5}]\n", id,
                       escaped(row.name), type, escaped(row.definition), row.kind, look_of(row));
  }

  const std::vector<Row>& rows_;
  std::map<RowId, std::vector<RowId>> members_;  // of each loop, and of kNoRow
};

}  // namespace

std::string to_graphviz(const Listing& listing) {
  Drawing drawing(listing);
  return R"(digraph uir {
  graph [fontname=monospace fontsize=11 labeljust=l ranksep=0.25 nodesep=0.25 newrank=true
         style=rounded color="#2f855a"]
  node [fontname=monospace fontsize=11 shape=box style="rounded,filled" margin="0.1,0.05"]
  edge [arrowsize=0.6 color="#667085"]
)" + drawing.block(kNoRow, "  ") +
         drawing.edges() + "}\n";
}

std::string to_svg(const Listing& listing) {
  if (std::ranges::any_of(listing.rows, &Row::folded)) return "";
  size_t size = 0;
  for (const Row& row : listing.rows) size += row.kind.empty() ? 0 : 1 + row.operands.size() / 4;
  if (size == 0 || size > kMostDrawn || ranks_crossed(listing.rows) > kMostRanksCrossed) return "";
  const Ended dot =
      run_command({"dot", "-Tsvg"}, {.seconds = kMostSeconds, .input = to_graphviz(listing)});
  return dot.exited(0) ? dot.output : "";
}

}  // namespace uir
