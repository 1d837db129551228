#include <string>
#include <vector>

#include <boost/algorithm/string/split.hpp>

#include "driver/pass_options.h"
#include "lang/check/annotate.h"
#include "lang/check/check.h"
#include "loops/outline.h"

namespace {

using namespace uir;

void select_annotations(const std::string& list, AnnotateOptions& options) {
  std::vector<std::string> words;
  for (const std::string& word : boost::split(words, list, [](char c) { return c == ','; })) {
    if (word != "types" && word != "bounds" && word != "loops") {
      throw UsageError("--annotate takes types, bounds and loops, not '" + printable(word) + "'");
    }
    (word == "types" ? options.types : word == "bounds" ? options.bounds : options.loops) = true;
  }
}

// A saved stage may have been edited since its warnings were given.
Input input_of(const cli::Tool& tool) {
  Input input = tool.read_input(tool.file());
  input.repeats_warnings = !input.is_pipe;
  return input;
}

int write_listing(const cli::Tool& tool, const AnnotateOptions& annotations) {
  try {
    Diagnostics warnings;
    const Program program =
        read_program(input_of(tool), {.fetch = tool.fetch(), .hashes_constants = true},
                     tool.warnings() ? &warnings : nullptr);
    tool.write(format_listing(*program.source, warnings, annotator_for(program, annotations)));
    return cli::kOk;
  } catch (const InvalidProgram& invalid) {
    if (invalid.source->statements.empty()) throw;
    tool.write(format_listing(*invalid.source, invalid.errors));
    return cli::kInvalid;
  }
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-check",
      .summary = "check types, bounds, memory order and loops, and pass the program on",
      .example = "uir-check --annotate=types,bounds,loops examples/prefix_sum.uir",
      .details = "It reports every independent error in one run, and warns of what is valid but "
                 "almost surely wrong.",
      .is_filter = true,
  });
  AnnotateOptions annotations;
  bool listing = false;
  tool.option(
      "annotate", "LIST", [&](const std::string& list) { select_annotations(list, annotations); },
      "add comments: any of types, bounds and loops, with commas between");
  tool.flag("listing", listing, "print the program for reading, with => at each error or warning");
  // For mlc.sh, when a later tool is going to read them.
  bool leaves_constants = false;
  tool.flag("leave-constants", leaves_constants, "");
  bool outlines = false;
  cli::add_outline(tool, outlines);
  return tool.run(argc, argv, [&] {
    if (listing) return write_listing(tool, annotations);
    Program program = tool.read_program(input_of(tool), !leaves_constants);
    if (outlines) {
      tool.write(outline(std::move(program)));
      return cli::kOk;
    }
    tool.write(print_source(
        *program.source, {.was_checked = true, .annotate = annotator_for(program, annotations)}));
    return cli::kOk;
  });
}
