// What the checker knows of each statement, as comments for the printer.
#pragma once

#include "ir/program.h"
#include "lang/text/print_source.h"

namespace uir {

struct AnnotateOptions {
  bool types = false;
  bool bounds = false;
  bool loops = false;
};

// `program` is as checking made it, and must outlive the result.
Annotator annotator_for(const Program& program, const AnnotateOptions& options);

}  // namespace uir
