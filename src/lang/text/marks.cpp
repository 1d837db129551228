#include "lang/text/marks.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>

#include "lang/text/diagnostic.h"
#include "lang/text/pipe.h"
#include "lang/text/print.h"

namespace uir {
namespace {

using Text = absl::string_view;

constexpr size_t kLongestShownName = 100;

std::optional<std::string> take_quoted(Text& rest) {
  rest = absl::StripLeadingAsciiWhitespace(rest);
  const size_t length = rest.find('"', 1) + 1;
  std::optional<std::string> name = unquoted({rest.data(), length});
  rest.remove_prefix(length);
  return name;
}

std::optional<Shape> shape_in(Text text) {
  text = absl::StripAsciiWhitespace(text);
  if (!absl::ConsumePrefix(&text, "[") || !absl::ConsumeSuffix(&text, "]")) return std::nullopt;
  Shape shape;
  for (const Text word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(word, &shape.emplace_back()) || shape.back() < 0) return std::nullopt;
  }
  return shape;
}

// Any other comment is prose. The prefix keeps a remark such as `# constant` from changing the C.
bool read_mark(Text line, Marks& marks) {
  if (line == "# buffer: constant") return marks.is_constant = true;
  const bool is_input = absl::ConsumePrefix(&line, "# buffer: input ");
  if (!is_input && !absl::ConsumePrefix(&line, "# buffer: output ")) return false;
  std::optional<std::string> name = take_quoted(line);
  std::optional<Shape> shape = shape_in(line);
  if (!name || !shape) return false;
  (is_input ? marks.input : marks.output) = std::move(name);
  marks.shape = std::move(*shape);
  return true;
}

bool looks_like_mark(Text line) {
  const std::vector<Text> words = absl::StrSplit(line, absl::ByAnyChar("#: \t"), absl::SkipEmpty());
  return words.size() > 1 && words[0] == "buffer" && absl::StrContains(line, "buffer:") &&
         (words[1] == "input" || words[1] == "output" || words[1] == "constant");
}

// The comment lines directly above a statement, from the nearest.
std::vector<Text> comments_above(const Source& source, StatementId id) {
  const uint32_t start = id == 0 ? 0 : source.statements[id - 1].span.end;
  const Text gap = Text(source.text).substr(start, source.statements[id].span.begin - start);
  const std::vector<Text> lines = absl::StrSplit(gap, '\n');
  std::vector<Text> comments;
  // The first line is the end of the statement before, if there is one.
  for (size_t i = lines.size() - 1; i-- > (id == 0 ? 0 : 1);) {
    const Text line = absl::StripAsciiWhitespace(lines[i]);
    if (line.empty()) break;
    comments.push_back(line);
  }
  return comments;
}

ModelNodes nodes_in(Text text) {
  ModelNodes nodes;
  for (Text line : absl::StrSplit(text, '\n')) {
    if (!absl::ConsumePrefix(&line, fmt::format("# node {} ", nodes.size() + 1))) continue;
    std::optional<std::string> op = take_quoted(line);
    std::optional<std::string> name = take_quoted(line);
    if (op && name) nodes.push_back({std::move(*op), std::move(*name)});
  }
  return nodes;
}

}  // namespace

void read_marks(Source& source) {
  const Text text = source.text;
  for (StatementId id = 0; id < source.statements.size(); ++id) {
    if (source.statements[id].op != Op::Buffer) continue;
    Marks marks;
    for (const Text line : comments_above(source, id)) read_mark(line, marks);
    if (marks.any()) source.marks[id] = std::move(marks);
  }
  if (!source.has_header || source.statements.empty()) return;
  ModelNodes nodes = nodes_in(text.substr(0, source.statements.front().span.begin));
  if (!nodes.empty()) source.header.nodes = std::make_shared<ModelNodes>(std::move(nodes));
}

std::string misspelled_mark(const Source& source, StatementId buffer) {
  for (const Text line : comments_above(source, buffer)) {
    if (Marks unused; looks_like_mark(line) && !read_mark(line, unused)) return std::string(line);
  }
  return "";
}

std::string comments_for(const Marks& marks) {
  std::string text;
  if (marks.input)
    text += fmt::format("# buffer: input {} {}\n", in_quotes(*marks.input), list_text(marks.shape));
  if (marks.output)
    text +=
        fmt::format("# buffer: output {} {}\n", in_quotes(*marks.output), list_text(marks.shape));
  return marks.is_constant ? text + "# buffer: constant\n" : text;
}

std::string comments_for(const ModelNodes& nodes) {
  std::string text;
  for (size_t i = 0; i < nodes.size(); ++i)
    text +=
        fmt::format("# node {} {} {}\n", i + 1, in_quotes(nodes[i].op), in_quotes(nodes[i].name));
  return text;
}

std::string node_text(const Header& header, uint32_t line) {
  if (!header.nodes || line == 0 || line > header.nodes->size()) return "";
  const ModelNode& node = (*header.nodes)[line - 1];
  if (node.name.empty()) return printable(node.op);
  return fmt::format("{} \"{}\"", printable(node.op), printable(node.name, kLongestShownName));
}

std::string line_text(const Header& header, uint32_t line) {
  std::string path = printable(header.path, SIZE_MAX);
  if (!header.nodes) return fmt::format("{}:{}", path, line);
  const std::string node = node_text(header, line);
  return node.empty() ? path : fmt::format("{}: node {} ({})", path, line, node);
}

}  // namespace uir
