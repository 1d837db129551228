// The dtypes at which a rule applies. A variable with no dtype stands for every one that fits.
#pragma once

#include <vector>

#include "loops/simplify/rule.h"

namespace uir {

// A dtype for each of a rule's variables.
using Typing = std::vector<DType>;

// Every typing under which the pattern is valid in this dialect.
std::vector<Typing> typings_of(const Rule& rule, Dialect dialect);

// Throws BadRule unless the pattern can match, and under each of its typings the replacement
// has the pattern's dtype and the guard makes sense.
void check_types(const Rule& rule);

// "x:i32 c:i32"
std::string to_text(const Typing& typing, const Rule& rule);

}  // namespace uir
