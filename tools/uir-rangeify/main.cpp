#include <fmt/core.h>

#include "driver/cli/tool.h"
#include "loops/rangeify/rangeify.h"
#include "loops/through_nest.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({.name = "uir-rangeify",
                  .summary = "turn tensor ops into plain scalar loops",
                  .example = "uir-rangeify --explain examples/matmul.uir",
                  .details = "Elementwise and movement ops are fused into the loops that use them. "
                             "A value is stored wherever computing it again would cost more.",
                  .is_filter = true});
  bool explains = false;
  tool.flag("explain", explains, "say on stderr what was fused and what was stored, and why");
  return tool.run(argc, argv, [&] {
    tool.write_program(through_nest(tool.read_program(), [&](Nest& nest) {
      const std::vector<Decision> decisions = rangeify(nest);
      if (explains) fmt::print(stderr, "{}", explain(nest.program, decisions));
    }));
    return cli::kOk;
  });
}
