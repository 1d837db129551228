#include "driver/cli/help.h"

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

namespace uir::cli {
namespace {

constexpr size_t kWidth = 80;
constexpr size_t kHelpColumn = 24;
constexpr std::string_view kExitStatuses =
    "0 fine; 1 an assert failed, or two things differ; 2 invalid or unreadable input; "
    "64 bad usage; 70 a bug in the compiler.";

std::vector<std::string> split(std::string_view text, char separator) {
  return absl::StrSplit(std::string(text), separator, absl::SkipEmpty());
}

// Fills lines that start at column `indent`. The first is already there.
std::string wrapped(std::string_view text, size_t indent = 0) {
  std::string out;
  size_t column = indent;
  for (const std::string& word : split(text, ' ')) {
    if (column > indent) {
      const bool fits = column + 1 + word.size() <= kWidth;
      out += fits ? " " : '\n' + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    out += word;
    column += word.size();
  }
  return out + '\n';
}

// "-o, --output=FILE"
std::string synopsis(const Option& option) {
  std::string text = option.spelling();
  if (option.letter && !option.name.empty()) text = fmt::format("-{}, {}", option.letter, text);
  if (!option.value.empty()) text += (option.name.empty() ? ' ' : '=') + option.value;
  return text;
}

std::vector<Option> documented(const CommandLine& command) {
  std::vector<Option> options = command.options();
  std::erase_if(options, [](const Option& option) { return option.help.empty(); });
  return options;
}

// One line of text for roff. The leading \& keeps a dot or a quote from starting a request.
std::string roff(std::string_view text) {
  return "\\&" + absl::StrReplaceAll(
                     std::string(text),
                     {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n", " "}});
}

}  // namespace

std::string version_text(const CommandLine& command) {
  return fmt::format("{} {}\n", command.about().name, UIR_VERSION);
}

std::string help_text(const CommandLine& command) {
  const About& about = command.about();
  std::string out = wrapped(fmt::format("{}: {}", about.name, about.summary));
  out += fmt::format("\nUsage: {} [OPTION...] {}\n", about.name, about.operands);
  for (const std::string& paragraph : split(about.details, '\n')) out += '\n' + wrapped(paragraph);
  out += "\nOptions:\n";
  for (const Option& option : documented(command)) {
    std::string left = "  " + synopsis(option);
    left += left.size() + 2 > kHelpColumn ? '\n' + std::string(kHelpColumn, ' ')
                                          : std::string(kHelpColumn - left.size(), ' ');
    out += left + wrapped(option.help, kHelpColumn);
  }
  out += "\nExample:\n";
  for (const std::string& line : split(about.example, '\n')) out += "  " + line + '\n';
  return out + '\n' + wrapped(fmt::format("Exit status: {}", kExitStatuses));
}

std::string man_page(const CommandLine& command) {
  const About& about = command.about();
  std::string out = fmt::format(".TH {} 1 \"\" \"uir {}\"\n",
                                absl::AsciiStrToUpper(std::string(about.name)), UIR_VERSION);
  out += fmt::format(".SH NAME\n{} \\- {}\n", about.name, roff(about.summary));
  out += fmt::format(".SH SYNOPSIS\n.B {}\n[OPTION...] {}\n", about.name, roff(about.operands));
  if (!about.details.empty()) out += ".SH DESCRIPTION\n";
  for (const std::string& paragraph : split(about.details, '\n')) out += roff(paragraph) + "\n\n";
  out += ".SH OPTIONS\n";
  for (const Option& option : documented(command)) {
    out += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(synopsis(option)), roff(option.help));
  }
  out += ".SH EXAMPLE\n.EX\n";
  for (const std::string& line : split(about.example, '\n')) out += roff(line) + '\n';
  return out + fmt::format(".EE\n.SH EXIT STATUS\n{}\n.SH SEE ALSO\n.BR mlc (1)\n", kExitStatuses);
}

std::string bash_completion(const CommandLine& command) {
  std::vector<std::string> spellings;
  std::string cases;
  for (const Option& option : documented(command)) {
    spellings.push_back(option.spelling());
    if (option.choices().empty()) continue;
    cases += fmt::format("    {}) words='{}' ;;\n", option.spelling(),
                         absl::StrJoin(option.choices(), " "));
  }
  // Bash splits --target=avx2 into three words. An empty reply falls back on file names.
  return fmt::format(R"(_{0}() {{
  local word=${{2#=}} option=$3 words=
  [[ $option == = ]] && option=${{COMP_WORDS[COMP_CWORD - 2]}}
  case $option in
{1}    *) [[ $word == -* ]] && words='{2}' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _{0} {0}
)",
                     command.about().name, cases, absl::StrJoin(spellings, " "));
}

std::string routes(const CommandLine& command) {
  const About& about = command.about();
  const std::string_view stage = about.name.substr(about.name.find('-') + 1);
  std::string out;
  if (!about.pipeline.empty()) {
    out += fmt::format("passes+=({0}) kinds[{0}]={1}\n", stage, about.pipeline);
  }
  for (const Option& option : documented(command)) {
    if (option.route == Route::Nowhere) continue;
    const std::string to =
        option.route == Route::EveryTool ? "=all" : fmt::format("+=' {}'", stage);
    const std::string_view equals = option.value.empty() ? "" : "=";
    if (option.letter) out += fmt::format("takers[-{}{}]{}\n", option.letter, equals, to);
    if (!option.name.empty()) out += fmt::format("takers[--{}{}]{}\n", option.name, equals, to);
  }
  return out;
}

}  // namespace uir::cli
