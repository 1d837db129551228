// Simplify, one rewrite at a time.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/passes.h"

namespace uir {

struct Rewrites {
  std::map<std::string, std::string> rules;  // the text of each that fired, by its name
  // The statements before the first rewrite and after each. Empty if they would be too many.
  std::vector<std::vector<std::string>> programs;
};

// Whether a program is small enough to be kept for `replay`.
bool can_replay(const Program& program);

// `fired` is what simplify said of `input`, which may be null.
Rewrites replay(const Program* input, const Remarks& fired, const PassOptions& options);

}  // namespace uir
