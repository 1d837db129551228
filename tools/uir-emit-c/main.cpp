#include <fmt/core.h>

#include "driver/pass_options.h"
#include "lang/check/check.h"
#include "support/progress.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({.name = "uir-emit-c",
                  .summary = "write a program as C11",
                  .example = "uir-emit-c examples/matmul.uir -o matmul.c",
                  .details =
                      "The C defines void kernel(...), with a pointer for each buffer in slot "
                      "order, but for those marked as constant. Tensor ops are rangeified and "
                      "tiled first. A program that is "
                      "already loops is emitted as written. With --target=cuda it writes CUDA."});
  RenderOptions options;
  std::string header_path;
  std::string weights_path;
  cli::add_target_options(tool, options);
  cli::add_interface_options(tool, options.emit);
  tool.output_file("header", "FILE", header_path,
                   "also write a header that declares the functions");
  tool.output_file("weights", "FILE", weights_path,
                   "write the constants to FILE, and not into the C");
  tool.flag("explain", options.emit.explains,
            "say on stderr what became vector code, functions and scratch, and why");
  return tool.run(argc, argv, [&] {
    options.emit.reentrant |= tool.given("header");
    options.emit.weights_apart = tool.given("weights");
    Program program = tool.read_program();
    tool.warn(program, warn_if_nothing_stored(program));
    const Program sources = program.sibling();
    const EmittedC c =
        with_progress("writing the C", [&] { return render(std::move(program), options); });
    fmt::print(stderr, "{}", explain(sources, c.decisions));
    tool.note(c.note);
    if (tool.given("header")) tool.write_to(header_path, c.header);
    if (tool.given("weights")) tool.write_to(weights_path, c.weights);
    tool.write(c.code);
    return cli::kOk;
  });
}
