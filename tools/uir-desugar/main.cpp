#include "driver/cli/tool.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({
      .name = "uir-desugar",
      .summary = "expand sugar and gradients into core ops",
      .example = "uir-desugar examples/descent.uir",
      .details =
          "The expansion is the one that the language defines, so no result changes by a bit.",
      .is_filter = true,
  });
  return tool.run(argc, argv, [&] {
    // Checking expands sugar, since validity depends on the expansion.
    tool.write_program(tool.read_program());
    return cli::kOk;
  });
}
