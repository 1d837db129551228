#include "lang/text/marks.h"

#include <absl/strings/ascii.h>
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
void read_mark(Text line, Marks& marks) {
  marks.is_constant |= line == "# buffer: constant";
  const bool is_input = absl::ConsumePrefix(&line, "# buffer: input ");
  if (!is_input && !absl::ConsumePrefix(&line, "# buffer: output ")) return;
  std::optional<std::string> name = take_quoted(line);
  std::optional<Shape> shape = shape_in(line);
  if (!name || !shape) return;
  (is_input ? marks.input : marks.output) = std::move(name);
  marks.shape = std::move(*shape);
}

// `gap` ends where a statement starts. Its first line may be the end of the statement before.
Marks marks_in(Text gap, bool follows_statement) {
  const std::vector<Text> lines = absl::StrSplit(gap, '\n');
  Marks marks;
  for (size_t i = lines.size() - 1; i-- > (follows_statement ? 1 : 0);) {
    const Text line = absl::StripAsciiWhitespace(lines[i]);
    if (line.empty()) break;
    read_mark(line, marks);
  }
  return marks;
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
    const SourceStatement& statement = source.statements[id];
    if (statement.op != Op::Buffer) continue;
    const uint32_t start = id == 0 ? 0 : source.statements[id - 1].span.end;
    Marks marks = marks_in(text.substr(start, statement.span.begin - start), id != 0);
    if (marks.any()) source.marks[id] = std::move(marks);
  }
  if (!source.has_header || source.statements.empty()) return;
  ModelNodes nodes = nodes_in(text.substr(0, source.statements.front().span.begin));
  if (!nodes.empty()) source.header.nodes = std::make_shared<ModelNodes>(std::move(nodes));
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
