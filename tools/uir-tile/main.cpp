#include <fmt/core.h>

#include "driver/cli/render_options.h"
#include "driver/cli/tool.h"
#include "lang/check/check.h"
#include "loops/nest/delinearize.h"
#include "loops/outline.h"
#include "support/files.h"
int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({.name = "uir-tile",
                  .summary = "turn plain loops into fast loops",
                  .example = "uir-tile --explain --target=avx2 examples/matmul.uir",
                  .details = "Loops are fused, blocked, packed and marked axis=upcast. Without "
                             "--fast-math, every result keeps its bits."});
  RenderOptions options;
  std::string save;
  bool outlines = false;
  tool.flag("outline", outlines, "x");
  tool.option("save-schedule", "FILE", save, "x");
  tool.option(
      "schedule", "FILE",
      [&](const std::string& p) {
        options.schedule =
            std::make_shared<tiler::ScheduleFile>(tiler::read_schedules(read_file(p), p));
      },
      "x");
  bool explains = false;
  cli::add_tile_options(tool, options);
  tool.flag("explain", explains, "say on stderr what was tiled, and why the rest was not");
  return tool.run(argc, argv, [&] {
    Program result = (through_nest(tool.read_program(), [&](Nest& nest) {
      Tuned tuned = tune(std::move(nest), options, EmitFrom::PrintedText);
      if (!save.empty()) write_file(save, tiler::print_schedules(tuned.tiled.schedules));
      nest = std::move(tuned.nest);
      if (explains) fmt::print(stderr, "{}", explain(nest.program, tuned.tiled.decisions));
      tool.note(tuned.note);
    }));
    if (outlines)
      tool.write(outline(read_program(print_program(result))));
    else
      tool.write_program(std::move(result));
    return cli::kOk;
  });
}
