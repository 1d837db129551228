// The tool of any pass. It is built once for each row of driver/passes.cpp, with UIR_PASS as its
// name.
#include <fmt/core.h>

#include "driver/passes.h"
#include "lang/check/check.h"
#include "lang/text/marks.h"
#include "loops/outline.h"

using namespace uir;

namespace {

void tell(const cli::Tool& tool, const PassResult& result) {
  for (const Remark& remark : result.remarks) {
    fmt::print(stderr, "{}: {} {}\n", line_text(result.program.header, remark.origin), remark.title,
               remark.text);
  }
  fmt::print(stderr, "{}", result.report);
  tool.note(result.note);
}

// Of the text that the pass would print, so that the names are the same.
std::string outline_of(const PassResult& result) {
  return outline(read_program({.bytes = print_program(result.program, result.order)},
                              {.reads_data_files = false}));
}

}  // namespace

int main(int argc, char** argv) {
  const Pass& pass = *pass_named(UIR_PASS);
  cli::Tool tool({.name = "uir-" UIR_PASS,
                  .summary = pass.summary,
                  .example = pass.example,
                  .details = pass.details,
                  .is_filter = true,
                  .pipeline = pass.is_optimization ? "optimization" : "pass"});
  PassOptions options;
  for (const Pass::AddOptions add : {pass.add_options, pass.add_own_options}) {
    if (add != nullptr) add(tool, options);
  }
  bool outlines = false;
  cli::add_outline(tool, outlines);

  return tool.run(argc, argv, [&] {
    options.read_files();
    if (options.rules.lists) {
      tool.write(list_rules(options.rules.in_use()));
      return cli::kOk;
    }
    PassResult result = pass.run(tool.read_program(), options);
    tell(tool, result);
    if (!result.schedules.empty()) tool.write_to(options.saved_schedule_file, result.schedules);
    if (outlines) {
      tool.write(outline_of(result));
    } else {
      tool.write_program(std::move(result.program), result.order);
    }
    return cli::kOk;
  });
}
