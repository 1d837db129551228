// The ways to make a program smaller. None has to be right: the checker and the test decide.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dev/reduce/specimen.h"

namespace uir {

// A change that can be made to many statements at once, which lets a search halve its way to the
// few that matter.
struct BulkMove {
  std::function<bool(const Specimen&, size_t line)> applies;
  std::function<Draft(const Specimen&, const std::vector<size_t>& lines)> apply;
};
const std::vector<BulkMove>& bulk_moves();

// Takes a candidate. It returns true if that is the new best, and the move must then return at
// once.
using Offer = std::function<bool(Draft)>;

// These offer candidates for one statement, and return whether one was taken.
bool focus_on(const Specimen& specimen, size_t line, const Offer& offer);
bool shrink_words(const Specimen& specimen, size_t line, const Offer& offer);
// This shrinks one size of that statement, wherever in the program that size appears.
bool shrink_sizes(const Specimen& specimen, size_t line, const Offer& offer);

}  // namespace uir
