// A text as rows, each with what is known about the statement on it. The web page and the Graphviz
// picture are both drawn from this.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "lang/text/diagnostic.h"
#include "loops/outline.h"

namespace uir {

using RowId = int32_t;
constexpr RowId kNoRow = -1;

// A line of text, or the part of one from where a statement starts to where the next does.
struct Row {
  std::string text;
  uint32_t number = 0;             // of its line in this text
  uint32_t origin = 0;             // the line of the user's file that it came from, or 0
  RowId loop = kNoRow;             // the head of the innermost loop around it
  std::vector<uint32_t> absorbed;  // in an outline, the other source lines that it computes
  uint32_t folded = 0;             // if not 0, the row only stands for that many which are left out

  // The rest is for the row on which a statement starts.
  std::string name;
  std::string definition;  // what follows the =, cut short
  std::string kind;        // "value", "memory", "effect" or "loop"
  std::string type;
  std::string interval;  // empty unless it is an i32 scalar that is known to be less than any
  std::vector<RowId> operands;
};

// An error or a warning, to be shown under its row.
struct Message {
  RowId row;
  Severity severity;
  std::string text;
};

struct Listing {
  std::vector<Row> rows;
  std::vector<Message> messages;
};

// For a text that is not valid: no types, intervals or loops.
Listing list_source(const Source& source, const Diagnostics& diagnostics);
// For a program that has just been read, and so still knows each statement's node.
Listing list_program(const Program& program, const Diagnostics& warnings = {});
Listing list_outline(const Program& program, const Outline& outline);
// For any other text, such as C. `origins` has each line's, or is empty.
Listing list_lines(std::string_view text, std::span<const uint32_t> origins = {});

// The statements of a text that a tool printed, without comments or indentation.
std::vector<std::string> statements_of(std::string_view printed);

}  // namespace uir
