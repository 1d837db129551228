// Builds the libraries that a race would load, and prints what ptxas says of each kernel in them.
#include <cxxabi.h>

#include <memory>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "race.h"
#include "support/files.h"
#include "support/process.h"
#include "support/scratch.h"

namespace uir::bench {
namespace {

// The number in "40 registers", or 0 if ptxas leaves it out.
std::string number_before(const std::string& report, std::string_view unit) {
  const size_t end = report.find(unit);
  if (end == std::string::npos) return "0";
  const size_t start = report.rfind(' ', end - 1) + 1;
  return report.substr(start, end - start);
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), free);
  const std::string name = text ? text.get() : symbol;
  return name.substr(0, name.find('('));
}

bool report(const Race& race, const Contender& contender, std::string_view architecture) {
  const ScratchFolder folder;
  LibrarySource library = contender.cuda.library(architecture);
  const std::string source = folder.path() + "/kernel.cu";
  write_file(source, library.code);
  library.command.insert(library.command.end(),
                         {"-Xptxas=-v", "-Xlinker=--no-undefined", source, "-o", source + ".so"});
  const Ended nvcc = run_command(library.command);
  if (!nvcc.exited(0)) {
    fmt::print(stderr, "FAILED {}, {}: nvcc {}\n{}\n", race.name, contender.name, nvcc.describe(),
               nvcc.complaint());
    return false;
  }
  const std::vector<std::string> kernels = absl::StrSplit(nvcc.errors, "entry function '");
  for (const std::string& kernel : std::span(kernels).subspan(1)) {
    fmt::print("{:24} {:11} {} {:16} {:>3} registers; bytes: {} spilled, {} stack, {} shared\n",
               race.name, contender.name, architecture,
               demangled(kernel.substr(0, kernel.find('\''))), number_before(kernel, " registers"),
               number_before(kernel, " bytes spill stores"),
               number_before(kernel, " bytes stack frame"), number_before(kernel, " bytes smem"));
  }
  if (kernels.size() == 1) fmt::print("{:24} {:11} builds\n", race.name, contender.name);
  return true;
}

}  // namespace

bool report_resources(const Race& race) {
  bool all_built = true;
  for (const Contender& ours : race.ours)
    all_built &= report(race, ours, "sm_80") && report(race, ours, "sm_90");
  return (!race.peer || report(race, *race.peer, "sm_80")) && all_built;
}

}  // namespace uir::bench
