#include <fmt/core.h>

#include "driver/pass_options.h"
#include "lang/check/check.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool(
      {.name = "uir-emit-cuda",
       .summary = "write a program in kernel form as CUDA, for the course's harness",
       .example = "uir-emit-cuda --week=8 examples/gpu/smooth.uir -o smooth.cu",
       .details =
           "The CUDA defines void kernel(...), with a device pointer for each buffer in slot "
           "order. It needs the harness's UIR_ macros, and -fmad=false to be exact. For any "
           "other program, or a file that builds alone, use uir-emit-c --target=cuda."});
  EmitOptions options;
  tool.flag(",g", options.line_directives, "add #line, so that debuggers show the .uir");
  tool.flag("explain", options.explains, "say on stderr where the memory and the barriers are");
  return tool.run(argc, argv, [&] {
    Program program = tool.read_program();
    tool.warn(program, warn_if_nothing_stored(program));
    const Program sources = program.sibling();
    const EmittedC cuda = render_for_harness(std::move(program), options);
    fmt::print(stderr, "{}", explain(sources, cuda.decisions));
    tool.note(cuda.note);
    tool.write(cuda.code);
    return cli::kOk;
  });
}
