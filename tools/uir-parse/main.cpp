#include "driver/cli/tool.h"
#include "lang/check/check.h"
#include "lang/text/print_source.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({
      .name = "uir-parse",
      .summary = "turn any spelling of a program into canonical text",
      .example = "uir-parse examples/dot.uir",
      .details = "It refuses only syntax errors. But since one ends the pipe, it then reports the "
                 "program's other errors as well.",
      .is_filter = true,
  });
  return tool.run(argc, argv, [&] {
    const auto source = read_source(tool.read_input(tool.file()), {.fetch = tool.fetch()});
    tool.write(print_source(*source));
    return cli::kOk;
  });
}
