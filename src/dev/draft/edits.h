// Changes to a draft. Each also drops the statements that only the changed ones used. Statements
// that were unused before stay, since even those can decide where a load runs.
#pragma once

#include <map>
#include <set>
#include <string>

#include "dev/draft/draft.h"
#include "run/tensor.h"

namespace uir {

using Names = std::set<std::string>;

// Every name that some statement uses.
Names used_names(const Draft& draft);
// Drops the statements of `once_used` that nothing uses any more. An `after` is an output, and
// stays.
void sweep(Draft& draft, const Names& once_used);

// Only the named statement, and those that it depends on.
Draft cone_of(Draft draft, const std::string& name);

// Removes the named statements and all that depend on them. An `end` keeps its other effects.
void remove(Draft& draft, Names doomed);

// What takes a statement's place: a word, and new statements that it may name.
struct Replacement {
  Word word;
  std::vector<Line> lines;
};
void replace(Draft& draft, std::map<std::string, Replacement> replacements);

// Makes names that a draft does not have yet.
class FreshNames {
 public:
  explicit FreshNames(const Draft& draft);
  std::string next(std::string_view stem);

 private:
  Names taken_;
  size_t number_ = 0;
};

// A literal, or stacks of literals. An i8 has none, so it is a cast of one.
Replacement spell(const Tensor& value, FreshNames& names);

// Gives each assert that fails the value that it should expect. `program` is the checked draft.
// Returns whether that changed anything.
bool settle_asserts(Draft& draft, const Program& program, uint64_t max_steps);

}  // namespace uir
