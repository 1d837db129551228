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

// What to call a loop nest, without the %. A pass calls the store of %y `%y_put`; this is `%y` for
// both.
std::string nest_name(const Program& program, Origin origin);

// One line for each, in the order of the source: `FILE:LINE: %name text`.
std::string explain(const Program& program, std::vector<Decision> decisions);

}  // namespace uir
