// Canonical text for statements as they were read: sugar, aliases and dead code all stay.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lang/text/source.h"

namespace uir {

// What an analysis or an error has to say about a statement.
struct Annotation {
  std::string comment;              // goes before the origin, so the text is still a program
  std::vector<std::string> faults;  // puts `=>` in the margin, and these lines beneath
};
using Annotator = std::function<Annotation(StatementId)>;

struct SourcePrintOptions {
  bool was_checked = false;
  // For people rather than tools: with a margin, and with no header or trailer.
  bool as_listing = false;
  Annotator annotate;
};

std::string print_source(const Source& source, const SourcePrintOptions& options = {});

}  // namespace uir
