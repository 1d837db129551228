#include <fmt/core.h>

#include "driver/cli/render_options.h"
#include "driver/cli/tool.h"
#include "loops/through_nest.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({.name = "uir-tile",
                  .summary = "turn plain loops into fast loops",
                  .example = "uir-tile --explain --target=avx2 examples/matmul.uir",
                  .details = "Loops are fused, blocked, packed and marked axis=upcast. Without "
                             "--fast-math, every result keeps its bits.",
                  .is_filter = true});
  RenderOptions options;
  bool explains = false;
  cli::add_tile_options(tool, options);
  tool.flag("explain", explains, "say on stderr what was tiled, and why the rest was not");
  return tool.run(argc, argv, [&] {
    tool.write_program(through_nest(tool.read_program(), [&](Nest& nest) {
      Tuned tuned = tune(std::move(nest), options);
      nest = std::move(tuned.nest);
      if (explains) fmt::print(stderr, "{}", explain(nest.program, tuned.decisions));
      tool.note(tuned.note);
    }));
    return cli::kOk;
  });
}
