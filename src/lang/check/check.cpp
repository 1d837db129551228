#include "lang/check/check.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "lang/check/checker.h"
#include "lang/text/habits.h"
#include "lang/text/parse.h"
#include "lang/text/pipe.h"

namespace uir {
namespace {

// Whether the text's syntax errors come only from its week.
bool is_only_too_early(const Source& source) {
  if (source.header.has_loops()) return false;
  Diagnostics errors;
  parse({.bytes = source.text, .dialect = Dialect::Cmu10411, .week = kDefaultWeek}, errors);
  return errors.empty();
}

// The dialect is never guessed, since `div` means different things in the two. But when a text is
// misspelled for one and right for the other, its many errors have a single cause.
void blame_the_dialect(const Source& source, size_t syntax_errors, Diagnostics& errors) {
  const auto is_about_param = [&](const Diagnostic& error) {
    return error.statement != kNoStatement && source.statements[error.statement].op == Op::Param;
  };
  if (std::ranges::none_of(errors, is_about_param) &&
      (syntax_errors == 0 || is_only_too_early(source)))
    return;

  const Dialect other =
      source.header.dialect == Dialect::Classic ? Dialect::Cmu10411 : Dialect::Classic;
  Diagnostics its_errors;
  const auto reread = parse({.bytes = source.text, .dialect = other}, its_errors);
  if (!its_errors.empty() || reread->statements.empty()) return;
  const bool is_valid = check(reread, {}, {.reads_data_files = false}, false).errors.empty();
  if (!is_valid && syntax_errors < 2) return;
  if (is_valid) errors.resize(1);
  errors.front().notes.push_back(
      {kNoStatement, fmt::format("note: the file is spelled in the {0} dialect: pass --dialect={0}",
                                 spelling(other))});
}

Program accept(const std::shared_ptr<const Source>& source, Diagnostics syntax_errors,
               const CheckOptions& options, Diagnostics* warnings) {
  const size_t syntax_error_count = syntax_errors.size();
  Checked checked = check(source, std::move(syntax_errors), options, warnings != nullptr);
  if (!checked.errors.empty()) {
    checked.program = {};  // to make room for a second reading
    blame_the_dialect(*source, syntax_error_count, checked.errors);
    explain_habits(*source, checked.errors);
    throw InvalidProgram(source, std::move(checked.errors));
  }
  if (warnings != nullptr) *warnings = std::move(checked.warnings);
  return std::move(checked.program);
}

}  // namespace

Program read_program(Input input, const CheckOptions& options, Diagnostics* warnings) {
  Diagnostics errors;
  const auto source = parse(std::move(input), errors);
  return accept(source, std::move(errors), options, source->was_checked ? nullptr : warnings);
}

Program read_program(std::string_view text, const Header& header) {
  Diagnostics errors;
  const auto source = parse({.bytes = std::string(text)}, errors, header);
  return accept(source, std::move(errors), {}, nullptr);
}

Program check_source(const std::shared_ptr<const Source>& source, const CheckOptions& options) {
  return accept(source, {}, options, nullptr);
}

std::shared_ptr<const Source> read_source(Input input, const CheckOptions& options) {
  Diagnostics errors;
  auto source = parse(std::move(input), errors);
  if (!errors.empty()) accept(source, std::move(errors), options, nullptr);
  return source;
}

}  // namespace uir
