#include "loops/simplify/rule_set.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "ir/error.h"
#include "lang/text/diagnostic.h"
#include "lang/text/parse.h"
#include "lang/text/pipe.h"
#include "lang/text/words.h"
#include "loops/simplify/native_rules.h"
#include "loops/simplify/rule_types.h"

namespace uir {
namespace {

struct RuleFile {
  std::string_view name;
  std::string_view text;
};

constexpr auto kRuleFiles = std::to_array<RuleFile>({
    {
        "rules/arithmetic.rules",
#include "embedded/arithmetic.rules"
    },
    {
        "rules/division.rules",
#include "embedded/division.rules"
    },
    {
        "rules/comparison.rules",
#include "embedded/comparison.rules"
    },
    {
        "rules/logic.rules",
#include "embedded/logic.rules"
    },
    {
        "rules/conversion.rules",
#include "embedded/conversion.rules"
    },
});

struct NativeRule {
  std::string_view name;
  NativeRewrite rewrite;
  std::string_view text;
  bool saves_work = false;
};

constexpr auto kBeforePatterns = std::to_array<NativeRule>({
    {"fold-constants", native::fold_constants, "an op on constants becomes its value"},
    {"known-value", native::known_value, "a node whose interval is one value becomes that value"},
    {"constant-last", native::constant_last, "a commutative op's constant goes on the right"},
    {"commuted-twin", native::commuted_twin, "(op b a) becomes an (op a b) that is already there"},
    {"release-hold", native::release_hold, "an op that cannot fail may leave its loop"},
});

constexpr auto kAfterPatterns = std::to_array<NativeRule>({
    {"two-values", native::two_values, "an op on constants that one bool picks becomes a where"},
    {"collect-terms", native::collect_terms,
     "an i32 sum of scaled terms is written with fewer ops"},
    {"reuse-stored-value", native::reuse_stored_value,
     "a load becomes the value just stored there"},
    {"index-of-stack", native::index_of_stack,
     "an index that can find one element only becomes it"},
    {"index-of-index", native::index_of_index, "two index ops become one"},
    {"index-of-elementwise", native::index_of_elementwise, "only the indexed lane is computed"},
    {"restack", native::restack, "a stack of a value's elements, in order, becomes the value"},
    {"fold-stacks", native::fold_stacks, "an op on stacks of constants becomes a stack"},
    {"idle-movement", native::idle_movement, "a movement op that moves nothing goes"},
    {"move-of-broadcast", native::move_of_broadcast, "an expanded scalar is not rearranged"},
    {"merge-movements", native::merge_movements, "two movement ops of one kind become one"},
    {"window-of-pad", native::window_of_pad, "a window that misses the padding skips the pad"},
    {"reduce-of-one", native::reduce_of_one, "a reduce over one element becomes a reshape"},
    {"expand-last", native::expand_last, "an op on expanded values is done before the expand",
     true},
});

void append(std::vector<Rule>& rules, std::span<const NativeRule> natives) {
  for (const NativeRule& rule : natives) {
    rules.push_back({.name = std::string(rule.name),
                     .text = std::string(rule.text),
                     .place = "src/loops/simplify/rule_set.cpp",
                     .native = rule.rewrite,
                     .saves_work = rule.saves_work});
  }
}

// Calls visit(line, number) on each line.
template <typename Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    visit(line, number);
  }
}

void append(std::vector<Rule>& rules, const RuleFile& file) {
  for_each_line(file.text, [&](std::string_view line, uint32_t number) {
    std::optional<Rule> rule = parse_rule(line);
    if (rule) rules.emplace_back(std::move(*rule)).place = fmt::format("{}:{}", file.name, number);
  });
}

// A rule file's errors are shown as a program's are, with the bad line as a statement.
Diagnostic diagnostic_of(const BadRule& error, std::string_view line, uint32_t number,
                         Source& source) {
  const auto span_of = [&](std::string_view part) {
    const auto begin = static_cast<uint32_t>(part.data() - source.text.data());
    return Span{begin, static_cast<uint32_t>(begin + part.size())};
  };
  source.statements.push_back({.span = span_of(line), .line = number});
  return {.statement = static_cast<StatementId>(source.statements.size() - 1),
          .message = error.what(),
          .help = error.help,
          .span = error.text.data() == nullptr ? Span{} : span_of(error.text)};
}

[[noreturn]] void no_such_rule(const std::vector<Rule>& rules, std::string_view name) {
  NearestWord nearest(name);
  for (const Rule& rule : rules) nearest.offer(rule.name);
  throw UsageError(fmt::format("there is no rule '{}'; {}", printable(name),
                               nearest.best().empty()
                                   ? "--list-rules shows them all"
                                   : fmt::format("did you mean '{}'?", nearest.best())));
}

// Marks the rules that the lists name.
std::vector<bool> named_by(const std::vector<Rule>& rules, const std::vector<std::string>& lists) {
  std::vector<bool> named(rules.size());
  for (const std::string& list : lists) {
    std::istringstream globs(list);
    for (std::string glob; std::getline(globs, glob, ',');) {
      bool found = false;
      for (size_t i = 0; i < rules.size(); ++i) {
        if (fnmatch(glob.c_str(), rules[i].name.c_str(), 0) == 0) named[i] = found = true;
      }
      if (!found) no_such_rule(rules, glob);
    }
  }
  return named;
}

}  // namespace

std::vector<Rule> built_in_rules() {
  std::vector<Rule> rules;
  append(rules, kBeforePatterns);
  for (const RuleFile& file : kRuleFiles) append(rules, file);
  append(rules, kAfterPatterns);
  for (Rule& rule : rules) rule.is_built_in = true;
  return rules;
}

std::vector<Rule> read_rules(std::string_view text, std::string_view file,
                             const std::vector<Rule>& others) {
  const auto source = std::make_shared<Source>();
  source->name = source->header.path = file;
  decode(std::string(text), source);
  std::map<std::string, std::string> places;
  for (const Rule& rule : others) places[rule.name] = rule.place;

  std::vector<Rule> rules;
  Diagnostics errors;
  for_each_line(source->text, [&](std::string_view line, uint32_t number) {
    if (errors.size() == kMostDiagnostics) return;
    try {
      std::optional<Rule> rule = parse_rule(line);
      if (!rule) return;
      rule->place = fmt::format("{}:{}", printable(file, SIZE_MAX), number);
      const auto [first, is_new] = places.try_emplace(rule->name, rule->place);
      if (!is_new) throw BadRule({}, "there is already a rule of this name, at " + first->second);
      check_types(*rule);
      rules.push_back(std::move(*rule));
    } catch (const BadRule& error) {
      errors.push_back(diagnostic_of(error, line, number, *source));
    }
  });
  if (!errors.empty()) throw InvalidProgram(source, std::move(errors));
  return rules;
}

void add_rules(std::vector<Rule>& rules, std::vector<Rule> added) {
  const auto is_later = [](const Rule& rule) {
    return rule.is_built_in && rule.native != native::fold_constants;
  };
  rules.insert(std::ranges::find_if(rules, is_later), std::make_move_iterator(added.begin()),
               std::make_move_iterator(added.end()));
}

const Rule& rule_named(const std::vector<Rule>& rules, std::string_view name) {
  const auto rule = std::ranges::find(rules, name, &Rule::name);
  if (rule == rules.end()) no_such_rule(rules, name);
  return *rule;
}

std::vector<Rule> select_rules(std::vector<Rule> rules, const std::vector<std::string>& wanted,
                               const std::vector<std::string>& unwanted) {
  if (wanted.empty() && unwanted.empty()) return rules;
  const std::vector<bool> is_wanted = named_by(rules, wanted);
  const std::vector<bool> is_unwanted = named_by(rules, unwanted);
  std::vector<Rule> selected;
  for (size_t i = 0; i < rules.size(); ++i) {
    if ((wanted.empty() || is_wanted[i]) && !is_unwanted[i])
      selected.push_back(std::move(rules[i]));
  }
  return selected;
}

std::string list_rules(const std::vector<Rule>& rules) {
  std::string text;
  for (const Rule& rule : rules) {
    std::string tags(rule.dialect ? spelling(*rule.dialect) : "");
    if (rule.is_unproved) tags += tags.empty() ? "unproved" : ", unproved";
    if (rule.native != nullptr) tags = "native";
    text += fmt::format("{}{}{}: {}\n", rule.native != nullptr ? "# " : "", rule.name,
                        tags.empty() ? "" : " [" + tags + "]", rule.text);
  }
  return text;
}

}  // namespace uir
