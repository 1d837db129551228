#include <fmt/core.h>

#include "cli/render_options.h"
#include "cli/tool.h"
#include "nest/delinearize.h"
#include "nest/linearize.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({.name = "uir-tile",
                  .summary = "turn plain loops into fast loops",
                  .example = "uir-tile --explain --target=avx2 examples/matmul.uir",
                  .details = "Loops are fused, blocked, packed and marked axis=upcast. Without "
                             "--fast-math, every result keeps its bits."});
  RenderOptions options;
  bool explains = false;
  cli::add_tile_options(tool, options);
  tool.flag("explain", explains, "say on stderr what was tiled, and why the rest was not");
  return tool.run(argc, argv, [&] {
    const Tuned tuned = tune(linearize(tool.read_program()), options);
    if (explains) fmt::print(stderr, "{}", explain(tuned.nest.program, tuned.decisions));
    tool.note(tuned.note);
    tool.write_program(delinearize(tuned.nest));
    return cli::kOk;
  });
}
