// The rules that a run of the simplifier uses, in the order in which they are tried.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loops/simplify/rule.h"

namespace uir {

// The files of rules/, and the native rules.
std::vector<Rule> built_in_rules();

// Parses and checks a user's file, whose rules may not reuse a name of `others`. Throws
// InvalidProgram, with an error for each bad line.
std::vector<Rule> read_rules(std::string_view text, std::string_view file,
                             const std::vector<Rule>& others = {});
// Puts a user's rules after constant folding, and ahead of every other built-in rule.
void add_rules(std::vector<Rule>& rules, std::vector<Rule> added);

// Throws UsageError, with the nearest name, if there is no such rule.
const Rule& rule_named(const std::vector<Rule>& rules, std::string_view name);
// Keeps the rules named in `wanted`, or all if it is empty, except those named in `unwanted`. Each
// entry is a comma-separated list of names, in which * stands for any text.
std::vector<Rule> select_rules(std::vector<Rule> rules, const std::vector<std::string>& wanted,
                               const std::vector<std::string>& unwanted);

// One line for each. The result is itself a .rules file: a native rule is a comment.
std::string list_rules(const std::vector<Rule>& rules);

}  // namespace uir
