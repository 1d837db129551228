// Decides whether two programs without loops agree on every input.
#pragma once

#include <optional>
#include <string>

#include "dev/equiv/compare.h"

namespace uir {

// With neither field set, the programs are proved the same.
struct ProgramProof {
  std::optional<Difference> difference;
  std::string obstacle;  // why the solver cannot decide
};

// Call it once the comparer's trials have found nothing. `effort` scales the solver's limit.
ProgramProof prove_programs(Comparer& comparer, double effort = 1);

}  // namespace uir
