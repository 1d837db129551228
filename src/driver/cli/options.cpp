// The only file that sees Boost.Program_options. Boost splits the words into options and operands;
// each option's own `set` then takes its text, in the order of the command line.
#include "driver/cli/options.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/core.h>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "ir/error.h"

namespace uir::cli {
namespace {

namespace po = boost::program_options;

template <typename Number>
auto number_setter(std::string_view names, Number& into, std::string_view kind) {
  return
      [&into, kind, name = std::string(names.substr(0, names.find(',')))](const std::string& text) {
        const char* end = text.data() + text.size();
        const auto [stop, error] = std::from_chars(text.data(), end, into);
        if (error != std::errc() || stop != end || !(into >= 0)) {
          throw UsageError(fmt::format("--{} needs {}, 0 or more, not '{}'", name, kind, text));
        }
      };
}

std::vector<po::option> split_words(const std::vector<std::string>& words,
                                    const std::vector<Option>& options) {
  po::options_description described;
  for (const Option& option : options) {
    const std::string names = option.letter ? option.name + ',' + option.letter : option.name;
    described.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
  }
  // No abbreviations: a new option would change what they mean.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(described).style(style).run().options;
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

void require_a_choice(const Option& option, const std::string& text) {
  const std::vector<std::string> choices = option.choices();
  if (!choices.empty() && std::ranges::find(choices, text) == choices.end()) {
    throw UsageError(fmt::format("{} takes {}, not '{}'", option.spelling(), option.value, text));
  }
}

}  // namespace

std::string Option::spelling() const {
  return name.empty() ? std::string{'-', letter} : "--" + name;
}

std::vector<std::string> Option::choices() const {
  if (value.find('|') == std::string::npos) return {};
  std::vector<std::string> words(1);
  for (const char c : value) {
    if (c == '|') {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

void CommandLine::option(std::string_view names, std::string_view value,
                         std::function<void(const std::string&)> set, std::string_view help) {
  const size_t comma = names.find(',');
  options_.push_back({.name = std::string(names.substr(0, comma)),
                      .letter = comma == std::string_view::npos ? '\0' : names[comma + 1],
                      .value = std::string(value),
                      .help = std::string(help),
                      .set = std::move(set),
                      .route = route_});
}

void CommandLine::flag(std::string_view names, bool& into, std::string_view help) {
  const auto set = [&into](const std::string&) { into = true; };
  option(names, "", set, help);
}

void CommandLine::option(std::string_view names, std::string_view value, std::string& into,
                         std::string_view help) {
  const auto set = [&into](const std::string& text) { into = text; };
  option(names, value, set, help);
}

void CommandLine::option(std::string_view names, std::string_view value,
                         std::vector<std::string>& into, std::string_view help) {
  const auto set = [&into](const std::string& text) { into.push_back(text); };
  option(names, value, set, help);
}

void CommandLine::option(std::string_view names, std::string_view value, int64_t& into,
                         std::string_view help) {
  option(names, value, number_setter(names, into, "a whole number"), help);
}

void CommandLine::option(std::string_view names, std::string_view value, size_t& into,
                         std::string_view help) {
  option(names, value, number_setter(names, into, "a whole number"), help);
}

void CommandLine::option(std::string_view names, std::string_view value,
                         std::optional<size_t>& into, std::string_view help) {
  const auto set = [&into, name = std::string(names)](const std::string& text) {
    number_setter(name, into.emplace(), "a whole number")(text);
  };
  option(names, value, set, help);
}

void CommandLine::option(std::string_view names, std::string_view value, double& into,
                         std::string_view help) {
  option(names, value, number_setter(names, into, "a number"), help);
}

void CommandLine::parse(std::vector<std::string> words) {
  if (const auto dashes = std::ranges::find(words, "--"); trailing_ && dashes != words.end()) {
    trailing_->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  for (const po::option& word : split_words(words, options_)) {
    const std::string text = word.value.empty() ? "" : word.value.front();
    if (word.string_key.empty()) {
      operands_.push_back(text);
      continue;
    }
    const Option& used = *std::ranges::find_if(options_, [&](const Option& candidate) {
      return candidate.name == word.string_key || candidate.spelling() == word.string_key;
    });
    require_a_choice(used, text);
    used.set(text);
    given_.push_back(used.name);
  }
  if (operands_.size() > about_.max_operands) {
    throw UsageError(fmt::format("'{}' is one operand too many", operands_[about_.max_operands]));
  }
  if (operands_.size() < about_.min_operands) {
    throw UsageError(fmt::format("an operand is missing: it takes {}", about_.operands));
  }
}

bool CommandLine::given(std::string_view name) const {
  return std::ranges::find(given_, name) != given_.end();
}

}  // namespace uir::cli
