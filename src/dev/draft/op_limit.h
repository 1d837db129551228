// The limit in a test's `# simplify: max_ops=N`.
#pragma once

#include "ir/program.h"
#include "lang/text/source.h"

namespace uir {

// The statements that %out reaches, as written, other than constants and params.
size_t count_written_ops(const Source& source);

// The limit that only forbids growth. The program meets it as it is written, with its sugar
// expanded, and with its calls inlined too. It must have a %out.
size_t limit_against_growth(const Program& program);

}  // namespace uir
