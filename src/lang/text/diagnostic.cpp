#include "lang/text/diagnostic.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "lang/text/marks.h"

namespace uir {
namespace {

constexpr size_t kWidestExcerpt = 100;
constexpr size_t kContextBeforeMark = 40;

bool continues_character(char c) { return (static_cast<uint8_t>(c) & 0xC0) == 0x80; }
size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

size_t start_of_line(std::string_view text, size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

uint32_t physical_line(const Source& source, size_t offset) {
  return 1 + std::ranges::count(std::string_view(source.text).substr(0, offset), '\n');
}

Span marked_span(const Source& source, const Diagnostic& diagnostic) {
  if (diagnostic.span.exists() || diagnostic.statement == kNoStatement) return diagnostic.span;
  return source.statements[diagnostic.statement].span;
}

struct Place {
  std::string_view file;
  uint32_t line;
};

// A tool's output points back into the user's file, as far as it can.
Place place_of(const Source& source, StatementId id, size_t offset) {
  if (id == kNoStatement || source.statements[id].line == 0) {
    return {source.name, physical_line(source, offset)};
  }
  const SourceStatement& statement = source.statements[id];
  if (source.has_header) return {source.header.path, statement.line};
  const std::string_view before = source.at({statement.span.begin, static_cast<uint32_t>(offset)});
  return {source.header.path,
          statement.line + static_cast<uint32_t>(std::ranges::count(before, '\n'))};
}

std::string place_text(const Source& source, StatementId id, size_t offset) {
  if (source.header.nodes && id != kNoStatement)
    return line_text(source.header, source.statements[id].line);
  const Place place = place_of(source, id, offset);
  return fmt::format("{}:{}", printable(place.file, SIZE_MAX), place.line);
}

std::string_view label_of(Severity severity) {
  switch (severity) {
    case Severity::Warning: return "warning:";
    case Severity::Internal: return "internal error:";
    case Severity::Error: break;
  }
  return "invalid:";
}

class Formatter {
 public:
  Formatter(const Source& source, bool color) : source_(source), color_(color) {}

  void add(const Diagnostic& diagnostic) {
    const char* color = diagnostic.severity == Severity::Warning ? kYellow : kRed;
    text_ += fmt::format("{} {}: {}\n", painted(label_of(diagnostic.severity), color),
                         location(diagnostic), diagnostic.message);
    const bool is_first_note = !diagnostic.span.exists() && !diagnostic.notes.empty() &&
                               diagnostic.notes.front().statement == diagnostic.statement;
    if (diagnostic.statement != kNoStatement && !is_first_note) {
      excerpt(diagnostic.statement, diagnostic.span, "", color);
    }
    for (const Note& note : diagnostic.notes) {
      if (note.statement == kNoStatement) {
        text_ += fmt::format("  {}\n", note.text);
      } else {
        excerpt(note.statement, {}, note.text, kCyan);
      }
    }
    if (!diagnostic.help.empty()) labelled("help:", diagnostic.help);
    if (!diagnostic.rule.empty()) labelled("rule:", rule_link(diagnostic.rule));
  }

  std::string take() { return std::move(text_); }

 private:
  static constexpr const char* kRed = "1;31";
  static constexpr const char* kYellow = "1;33";
  static constexpr const char* kCyan = "36";

  std::string painted(std::string_view text, const char* color) const {
    return color_ ? fmt::format("\x1b[{}m{}\x1b[0m", color, text) : std::string(text);
  }

  void labelled(std::string_view label, std::string_view text) {
    text_ += fmt::format("  {} {}\n", painted(label, kCyan), text);
  }

  std::string location(const Diagnostic& diagnostic) const {
    const Span span = marked_span(source_, diagnostic);
    if (!span.exists()) return printable(source_.header.path, SIZE_MAX);
    std::string text = place_text(source_, diagnostic.statement, span.begin);
    if (source_.has_header || !diagnostic.span.exists()) return text;
    const auto line_begin = static_cast<uint32_t>(start_of_line(source_.text, span.begin));
    return fmt::format("{}:{}", text, 1 + width_of(source_.at({line_begin, span.begin})));
  }

  // The line of the statement on which `mark` starts, cut down to the part around it.
  void excerpt(StatementId id, Span mark, std::string_view remark, const char* color) {
    const Span whole = source_.statements[id].span;
    const std::string_view text = source_.at(whole);
    const size_t at = mark.exists() ? std::min(mark.begin, whole.end) - whole.begin : 0;
    size_t begin = start_of_line(text, at);
    std::string_view after = text.substr(at, text.find('\n', at) - at);
    if (after.ends_with('\r') && at + after.size() < text.size()) after.remove_suffix(1);

    std::string before;
    if (at - begin > kWidestExcerpt) {
      before = "...";
      for (begin = at - kContextBeforeMark; continues_character(text[begin]);) ++begin;
    }
    before += printable(text.substr(begin, at - begin), SIZE_MAX);
    text_ += fmt::format("{:5} | {}{}", place_of(source_, id, whole.begin + at).line, before,
                         printable(after, kWidestExcerpt));
    text_ += remark.empty() ? "\n" : fmt::format("  {} {}\n", painted("<-", color), remark);
    if (!mark.exists()) return;
    const size_t width =
        width_of(printable(after.substr(0, mark.end - mark.begin), kWidestExcerpt));
    text_ += fmt::format("      | {}{}\n", std::string(width_of(before), ' '),
                         painted("^" + std::string(std::max<size_t>(width, 1) - 1, '~'), color));
  }

  const Source& source_;
  bool color_;
  std::string text_;
};

std::string joined(const std::string& first, const std::string& second) {
  if (first == second) return first;
  return first.empty() || second.empty() ? first + second : first + "; " + second;
}

// Lines of a message after the first become notes.
Diagnostic from_exception(Origin origin, std::string_view broken_rule, std::string_view text) {
  const auto next_line = [&text] {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return std::string(line.substr(std::min(line.find_first_not_of(' '), line.size())));
  };
  Diagnostic diagnostic{origin.statement, broken_rule, next_line()};
  while (!text.empty()) diagnostic.notes.push_back({kNoStatement, next_line()});
  return diagnostic;
}

}  // namespace

InvalidProgram::InvalidProgram(std::shared_ptr<const Source> text, Diagnostics found)
    : std::runtime_error(found.front().message),
      source(std::move(text)),
      errors(std::move(found)) {}

Diagnostic diagnostic_of(const InvalidInput& error) {
  return from_exception(error.origin, error.rule, error.what());
}

Diagnostic diagnostic_of(const InternalError& error) {
  Diagnostic diagnostic = from_exception(error.origin, "", error.what());
  diagnostic.severity = Severity::Internal;
  return diagnostic;
}

void sort_by_position(const Source& source, Diagnostics& diagnostics) {
  std::ranges::stable_sort(diagnostics, {}, [&](const Diagnostic& diagnostic) {
    return marked_span(source, diagnostic).begin;
  });
}

std::string format_diagnostics(const Source& source, std::span<const Diagnostic> diagnostics,
                               const DiagnosticStyle& style) {
  const size_t count = diagnostics.size();
  const size_t shown = style.at_most == 0 ? count : std::min(count, style.at_most);
  Formatter formatter(source, style.color);
  for (const Diagnostic& diagnostic : diagnostics.first(shown)) formatter.add(diagnostic);
  std::string text = formatter.take();
  if (shown < count) {
    text += fmt::format("{}{} more not shown; --max-errors=0 shows them\n",
                        count >= kMostDiagnostics ? "at least " : "", count - shown);
  }
  return text;
}

std::string format_listing(const Source& source, std::span<const Diagnostic> diagnostics,
                           const Annotator& also) {
  std::map<StatementId, Annotation> annotations;
  for (const Diagnostic& diagnostic : diagnostics) {
    std::vector<std::string>& lines = annotations[diagnostic.statement].faults;
    lines.push_back(fmt::format("{} {}", label_of(diagnostic.severity), diagnostic.message));
    if (!diagnostic.help.empty()) lines.push_back("help: " + diagnostic.help);
    for (const Note& note : diagnostic.notes) {
      if (note.statement == kNoStatement) {
        lines.push_back(note.text);
        continue;
      }
      std::string& comment = annotations[note.statement].comment;
      comment = joined(comment, note.text);
    }
  }
  const auto annotate = [&](StatementId id) {
    const auto found = annotations.find(id);
    Annotation annotation = found == annotations.end() ? Annotation() : found->second;
    if (also) annotation.comment = joined(also(id).comment, annotation.comment);
    return annotation;
  };
  return print_source(source, {.as_listing = true, .annotate = annotate});
}

std::string rule_link(std::string_view broken_rule) {
  std::string anchor(broken_rule);
  std::ranges::replace(anchor, ' ', '-');
  return "docs/language.md#" + anchor;
}

std::string location_of(const Source& source, StatementId statement) {
  if (statement == kNoStatement) return printable(source.header.path, SIZE_MAX);
  return place_text(source, statement, source.statements[statement].span.begin);
}

std::string printable(std::string_view text, size_t longest) {
  std::string shown;
  for (const char c : text) {
    if (shown.size() >= longest && !continues_character(c)) return shown + "...";
    const auto byte = static_cast<uint8_t>(c);
    if (c == '\t') {
      shown += ' ';
    } else if (byte < ' ' || c == '\x7f') {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += c;
    }
  }
  return shown;
}

}  // namespace uir
