// A choice that a pass made, in words. `--explain` prints these.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"

namespace uir {

struct Decision {
  Origin origin;
  std::string text;  // reads on from the statement's name: "is stored: ..."
};

// One line for each, in the order of the source: `FILE:LINE: %name text`.
std::string explain(const Program& program, std::vector<Decision> decisions);

}  // namespace uir
