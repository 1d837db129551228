#include "dev/view/graphviz.h"
#include "dev/view/page.h"
#include "driver/pipeline.h"
#include "lang/check/check.h"

using namespace uir;

namespace {

Program read_or_show_errors(cli::Tool& tool, const RenderOptions& options) {
  try {
    return tool.read_program();
  } catch (const InvalidProgram& error) {
    const Stage source = source_stage(list_source(*error.source, error.errors));
    tool.write(to_html(error.source->header, options.target_for(error.source->header), {source}));
    throw;
  }
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-view",
      .summary = "show a program's stages on a web page, or draw one as a graph",
      .example = "uir-view examples/matmul.uir -o matmul.html\n"
                 "uir-rangeify examples/dot.uir | uir-view --dot | dot -Tsvg -o dot.svg",
      .details = "The page is one file that needs no server or network. For an invalid program it "
                 "is still written, with the errors in place, and the exit status is 2.",
  });
  PassOptions options{.explains = true};
  bool dot = false;
  std::string stage = "source";
  tool.flag("dot", dot, "write a graph for Graphviz instead of a page");
  tool.option("stage", "source|" + pass_choices(), stage,
              "the stage that --dot draws (default: source, the program as it is given)");
  add_pipeline_options(tool, options);

  return tool.run(argc, argv, [&] {
    if (!dot && tool.given("stage")) {
      throw UsageError("--stage is for --dot: the page has every stage");
    }
    options.read_files();
    Program program = dot ? tool.read_program() : read_or_show_errors(tool, options.render);
    const Header header = program.header;
    options.render.emit.weights_apart = program.has_constants();
    options.render.emit.computes_weights = false;
    const std::vector<Stage> stages =
        run_stages(std::move(program), dot ? Diagnostics{} : tool.warnings_given(), options,
                   dot ? stage : "c");
    for (const Stage& done : stages) {
      if (!done.schedules.empty()) tool.write_to(options.saved_schedule_file, done.schedules);
    }
    tool.write(dot ? to_graphviz(stages.back().listing)
                   : to_html(header, options.render.target_for(header), stages));
    return cli::kOk;
  });
}
