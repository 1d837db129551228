#include "dev/view/graphviz.h"
#include "dev/view/page.h"
#include "driver/cli/render_options.h"
#include "driver/cli/tool.h"
#include "lang/check/check.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({
      .name = "uir-view",
      .summary = "show a program's stages on a web page, or draw one as a graph",
      .example = "uir-view examples/matmul.uir -o matmul.html\n"
                 "uir-rangeify examples/dot.uir | uir-view --dot | dot -Tsvg -o dot.svg",
      .details = "The page is one file that needs no server or network. For an invalid program it "
                 "is still written, with the errors in place, and the exit status is 2.",
  });
  RenderOptions options;
  bool dot = false;
  std::string stage = "source";
  tool.flag("dot", dot, "write a graph for Graphviz instead of a page");
  tool.option("stage", "source|" + pass_choices(), stage,
              "the stage that --dot draws (default: source, the program as it is given)");
  cli::add_tile_options(tool, options);

  return tool.run(argc, argv, [&] {
    if (dot) {
      tool.write(to_graphviz(run_stages(tool.read_program(), {}, options, stage).back().listing));
      return cli::kOk;
    }
    if (tool.given("stage")) throw UsageError("--stage is for --dot: the page has every stage");
    try {
      Program program = tool.read_program();
      const Header header = program.header;
      const auto stages = run_stages(std::move(program), tool.warnings_given(), options);
      tool.write(to_html(header, options.target_for(header), stages));
      return cli::kOk;
    } catch (const InvalidProgram& error) {
      const Stage source = source_stage(list_source(*error.source, error.errors));
      tool.write(to_html(error.source->header, options.target_for(error.source->header), {source}));
      throw;
    }
  });
}
