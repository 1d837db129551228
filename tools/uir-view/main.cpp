#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "dev/view/dumps.h"
#include "dev/view/graphviz.h"
#include "dev/view/page.h"
#include "dev/view/stages.h"
#include "driver/pipeline.h"
#include "lang/text/pipe.h"

using namespace uir;

namespace {

Program read_program(cli::Tool& tool, PassOptions& options) {
  Program program = tool.read_program();
  options.render.emit.weights_apart = program.has_constants();
  options.render.emit.computes_weights = false;
  return program;
}

void write(cli::Tool& tool, const PassOptions& options, const std::string& schedules,
           std::string_view text) {
  if (!schedules.empty()) tool.write_to(options.saved_schedule_file, schedules);
  tool.write(text);
}

void draw_graph(cli::Tool& tool, PassOptions& options, const std::string& stage) {
  std::string schedules;
  const Listing listing = list_stage(read_program(tool, options), options, stage, schedules);
  write(tool, options, schedules, to_graphviz(listing));
}

std::string page_of(const Story& story, const PassOptions& options) {
  const Header& header = story.header();
  return to_html(story, header.path,
                 fmt::format("{} dialect, for {}", spelling(header.dialect),
                             options.render.target_for(header).name));
}

bool ends_in_error(const Story& story) {
  return !story.stages().empty() && std::ranges::count(story.stages().back().listing.messages,
                                                       Severity::Error, &Message::severity) > 0;
}

// If the program or a user's pass is at fault, the page is still written, and shows where.
void show_passes(cli::Tool& tool, PassOptions& options, Story& story) {
  std::string schedules;
  try {
    Program program = read_program(tool, options);
    schedules = run_stages(std::move(program), tool.warnings_given(), options, story);
  } catch (const InvalidProgram& error) {
    if (story.stages().empty()) story.add_invalid(source_stage(), *error.source, error.errors);
    if (ends_in_error(story)) tool.write(page_of(story, options));
    throw;
  } catch (const cli::Exit&) {
    if (ends_in_error(story)) tool.write(page_of(story, options));
    throw;
  }
  write(tool, options, schedules, page_of(story, options));
}

int show_dumps(cli::Tool& tool, std::span<const cli::Option> not_for_folders, bool optimizes,
               Story& story) {
  for (const cli::Option& option : not_for_folders) {
    if (option.name.empty() ? !optimizes : tool.given(option.name))
      throw UsageError(
          fmt::format("{} is for a program, not for a folder of dumps", option.spelling()));
  }
  const bool are_valid = read_dumps(tool.file(), tool, story);
  tool.write(to_html(story, tool.file(), "a folder of dumps"));
  return are_valid ? cli::kOk : cli::kInvalid;
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-view",
      .summary = "show a program's stages on a web page, or draw one as a graph",
      .example = "uir-view examples/matmul.uir -o matmul.html\n"
                 "uir-rangeify examples/dot.uir | uir-view --dot | dot -Tsvg -o dot.svg",
      .details =
          "FILE may be a folder of dumps from any compiler: its .uir, .c, .cu and .txt files "
          "are the stages, in the order of their names.\n"
          "The page is one file that needs no server or network. For an invalid program it "
          "is still written, with the errors in place, and the exit status is 2.",
  });
  PassOptions options{.explains = true};
  bool dot = false;
  bool unfolds = false;
  std::string stage = "source";
  tool.flag("dot", dot, "write a graph for Graphviz instead of a page");
  tool.option("stage", "source|" + pass_choices(), stage,
              "the stage that --dot draws (default: source, the program as it is given)");
  add_pipeline_options(tool, options);
  const size_t options_for_programs = tool.options().size();
  tool.flag("unfold", unfolds,
            "keep the layers of a large program that only repeat the one before");

  return tool.run(argc, argv, [&] {
    if (!dot && tool.given("stage")) {
      throw UsageError("--stage is for --dot: the page has every stage");
    }
    Story story(!unfolds);
    if (is_folder(tool.file())) {
      return show_dumps(tool, std::span(tool.options()).first(options_for_programs),
                        options.optimizes, story);
    }
    options.read_files();
    dot ? draw_graph(tool, options, stage) : show_passes(tool, options, story);
    return cli::kOk;
  });
}
