// Copies into the C the helper functions that it calls, from helpers.inc, ir/recipes.inc and
// instructions.inc.
#pragma once

#include <set>
#include <string>

#include "emit/code.h"
#include "loops/nest/target.h"

namespace uir::emit {

// The words of some C that can call for something to come before it.
using Words = std::set<std::string, std::less<>>;
void add_words(std::string_view text, Words& words);

// Each defines the helpers among `words` and those that they call, and adds their words.
Code scalar_helpers(Words& words);
Code vector_helpers(const Target& target, Words& words);

}  // namespace uir::emit
