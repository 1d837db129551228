#include "driver/cli/tool.h"
#include "loops/nest/listing_order.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({.name = "uir-linearize",
                  .summary = "print a program in execution order, indented by loop",
                  .example = "uir-rangeify examples/matmul.uir | uir-linearize",
                  .details = "Calls are inlined, since that decides where loads run. Statements "
                             "that never run come last.",
                  .is_filter = true});
  return tool.run(argc, argv, [&] {
    Program program = inlined_for_listing(tool.read_program());
    const PrintOptions order = in_execution_order(program);
    tool.write_program(std::move(program), order);
    return cli::kOk;
  });
}
