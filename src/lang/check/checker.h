// From statements to a graph, in one sweep: each is typed, expanded if it is sugar, and checked
// against the stores and ends before it. Then the rules of the whole program are applied.
//
// An error does not stop the sweep. But a statement that uses a failed one is skipped in silence,
// and a rule of the whole program is applied only if no failure can have changed its answer.
#pragma once

#include <memory>

#include "lang/check/check.h"

namespace uir {

struct Checked {
  Program program;  // of no use if there are errors
  Diagnostics errors;
  Diagnostics warnings;
};

// `syntax_errors` are those of `source`. They come back among the rest, in the order of the text.
Checked check(std::shared_ptr<const Source> source, Diagnostics syntax_errors,
              const CheckOptions& options, bool wants_warnings);

}  // namespace uir
