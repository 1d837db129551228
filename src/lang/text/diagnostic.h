// Errors and warnings, and how they are shown:
//
//   invalid: sum.uir:3:13: add takes operands of one shape, but %v is f32[4] and 1.0 is f32
//       3 | %w = add %v 1.0
//         |             ^~~
//       2 | %v = load %x  <- f32[4]
//     help: nothing broadcasts by itself: use `expand 1.0 shape=[4]`
//     rule: docs/language.md#elementwise-ops
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/error.h"
#include "lang/text/print_source.h"
#include "lang/text/rules.h"
#include "lang/text/source.h"

namespace uir {

enum class Severity : uint8_t { Error, Warning, Internal };

// A related statement and what it has to do with the fault, or just a line of text.
struct Note {
  StatementId statement = kNoStatement;
  std::string text;
};

struct Diagnostic {
  StatementId statement = kNoStatement;
  std::string_view rule;  // from lang/text/rules.h; may be empty
  std::string message;
  std::string help;
  std::vector<Note> notes;
  Span span;  // the part to mark, if it is less than the statement
  Severity severity = Severity::Error;
};
using Diagnostics = std::vector<Diagnostic>;

// Reading stops looking after this many, so that a huge file of nonsense is refused quickly.
constexpr size_t kMostDiagnostics = 1000;

// Every error of a text, in the order of the text: exit 2. what() is the first one's message.
struct InvalidProgram : std::runtime_error {
  InvalidProgram(std::shared_ptr<const Source> text, Diagnostics found);

  std::shared_ptr<const Source> source;
  Diagnostics errors;
};

Diagnostic diagnostic_of(const InvalidInput& error);
Diagnostic diagnostic_of(const InternalError& error);
void sort_by_position(const Source& source, Diagnostics& diagnostics);

struct DiagnosticStyle {
  bool color = false;
  size_t at_most = 20;  // 0 for all of them
};

// The text for stderr. Each diagnostic starts `invalid:`, `warning:` or `internal error:`.
std::string format_diagnostics(const Source& source, std::span<const Diagnostic> diagnostics,
                               const DiagnosticStyle& style = {});

// The whole program, with `=>` at each offender and its message beneath.
std::string format_listing(const Source& source, std::span<const Diagnostic> diagnostics,
                           const Annotator& also = nullptr);

// Where the manual states a rule of lang/text/rules.h.
std::string rule_link(std::string_view broken_rule);

// FILE:LINE in the user's file.
std::string location_of(const Source& source, StatementId statement);

// A user's text, made safe and short for a message: control characters are escaped.
std::string printable(std::string_view text, size_t longest = 60);

}  // namespace uir
