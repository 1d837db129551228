// A tool's options, defined once. Parsing, --help, the man page and bash completion all come from
// these definitions. A variable keeps the value that it had unless its option is given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uir::cli {

struct About {
  std::string_view name;          // "uir-tile"
  std::string_view summary;       // lower case, no full stop: "turn plain loops into fast loops"
  std::string_view example;       // commands to paste, one a line
  std::string_view details = {};  // a paragraph or two, wrapped for you
  // For the usage line. Other than the default, see CommandLine::operands.
  std::string_view operands = "[FILE]";
  size_t min_operands = 0;
  size_t max_operands = 1;
  // It reads a program and writes one, so -o may name its input.
  bool is_filter = false;
  // For a pass: "pass", or "optimization" if -O0 leaves it out.
  std::string_view pipeline = {};
};

// Which stages of its pipe mlc.sh gives an option to.
enum class Route : uint8_t { ThisTool, EveryTool, Nowhere };

struct Option {
  std::string name;   // without dashes; empty if it has only a letter
  char letter = 0;    // for -x; 0 if it has none
  std::string value;  // "N", "FILE", "DIR", or choices such as "a|b|c"; empty for a flag
  std::string help;
  std::function<void(const std::string&)> set;  // called for each use, in order
  Route route = Route::ThisTool;

  std::string spelling() const;              // "--target" or "-g"
  std::vector<std::string> choices() const;  // empty if any value will do
};

class CommandLine {
 public:
  explicit CommandLine(const About& about) : about_(about) {}

  // `names` is "explain", "output,o" or ",g". `value` names the argument in the help; if it is
  // "a|b|c", nothing else is accepted.
  void flag(std::string_view names, bool& into, std::string_view help);
  void option(std::string_view names, std::string_view value, std::string& into,
              std::string_view help);
  // May be given many times.
  void option(std::string_view names, std::string_view value, std::vector<std::string>& into,
              std::string_view help);
  // Numbers are never negative.
  void option(std::string_view names, std::string_view value, int64_t& into, std::string_view help);
  void option(std::string_view names, std::string_view value, size_t& into, std::string_view help);
  void option(std::string_view names, std::string_view value, std::optional<size_t>& into,
              std::string_view help);
  void option(std::string_view names, std::string_view value, double& into, std::string_view help);
  // Anything else: `set` gets each use's text, and may throw UsageError.
  void option(std::string_view names, std::string_view value,
              std::function<void(const std::string&)> set, std::string_view help);
  void route_last(Route route) { options_.back().route = route; }
  void route_from_here(Route route) { route_ = route; }
  // Takes the words after `--`, which would otherwise be operands.
  void trailing(std::vector<std::string>& into) { trailing_ = &into; }

  // Throws UsageError.
  void parse(std::vector<std::string> words);

  // The words that are not options.
  const std::vector<std::string>& operands() const { return operands_; }
  // Whether the option of this long name was on the command line.
  bool given(std::string_view name) const;

  const About& about() const { return about_; }
  const std::vector<Option>& options() const { return options_; }

 private:
  About about_;
  std::vector<Option> options_;
  std::vector<std::string> operands_;
  std::vector<std::string> given_;
  std::vector<std::string>* trailing_ = nullptr;
  Route route_ = Route::ThisTool;
};

}  // namespace uir::cli
