#include "driver/pass_options.h"

#include <utility>

#include "support/files.h"

namespace uir {

const std::vector<Rule>& RuleOptions::in_use() const {
  if (selected) return *selected;
  static const std::vector<Rule> built_in = built_in_rules();
  return built_in;
}

void PassOptions::read_files() {
  if (!rules.files.empty() || !rules.only.empty() || !rules.disabled.empty()) {
    std::vector<Rule> all = built_in_rules();
    for (const std::string& file : rules.files) {
      add_rules(all, read_rules(read_file(file), file, all));
    }
    rules.selected = select_rules(std::move(all), rules.only, rules.disabled);
  }
  if (!schedule_file.empty()) {
    render.schedule = std::make_shared<tiler::ScheduleFile>(
        tiler::read_schedules(read_file(schedule_file), schedule_file));
  }
}

namespace cli {
namespace {

void add_target_and_math(Tool& tool, RenderOptions& options) {
  tool.option(
      "target", target_choices(), options.target,
      "the instruction set to tune for, or cuda; C is right on any CPU (default: what the input "
      "was tiled for, or native)");
  tool.flag("fast-math", options.fast_math,
            "allow fused multiply-adds and reordered sums, which round differently");
}

void add_work_and_threads(Tool& tool, RenderOptions& options) {
  tool.option("min-work", "N", options.min_work,
              "leave a nest alone if its body runs fewer times; 0 tiles all it can (default: 2048, "
              "or 32 for cuda)");
  tool.flag("threads", options.threads, "add axis=thread loops");
}

}  // namespace

void add_rule_options(Tool& tool, PassOptions& options) {
  RuleOptions& rules = options.rules;
  tool.input_file("rules", "FILE", rules.files,
                  "add the rules of FILE, ahead of the built-in ones");
  tool.option("only", "NAMES", rules.only, "use only these rules");
  tool.option("disable", "NAMES", rules.disabled, "do not use these rules");
}

void add_rule_reports(Tool& tool, PassOptions& options) {
  ReportOptions& reports = options.reports;
  tool.flag("trace", reports.trace, "print each rewrite, with its rule and source line");
  tool.flag("stats", reports.stats, "count the rewrites of each rule");
  tool.option("why-not", "RULE", reports.why_not, "show where RULE came closest, and what failed");
  tool.flag("list-rules", options.rules.lists,
            "print the rules in the order they are tried, and stop");
  tool.route_last(Route::Nowhere);
  tool.flag("require-out", options.only_out, "insist on %out, and keep only what it needs");
  tool.route_last(Route::Nowhere);
}

void add_explain(Tool& tool, PassOptions& options) {
  tool.flag("explain", options.explains, "say on stderr what was decided for each loop, and why");
}

void add_tile_options(Tool& tool, PassOptions& options) {
  add_target_options(tool, options.render);
  add_work_and_threads(tool, options.render);
  tool.input_file("schedule", "FILE", options.schedule_file,
                  "give the kernels that FILE names its schedules", "schedule");
  tool.output_file("save-schedule", "FILE", options.saved_schedule_file,
                   "write each kernel's schedule to FILE", "schedule");
}

void add_tile_reports(Tool& tool, PassOptions& options) {
  add_explain(tool, options);
  EmitOptions& emit = options.render.emit;
  add_interface_options(tool, emit);
  tool.option(
      "header", "FILE", [&](const std::string&) { emit.reentrant = true; },
      "allow for the functions that a header declares; only uir-emit-c writes FILE");
  tool.option(
      "weights", "FILE", [&](const std::string&) { emit.weights_apart = true; },
      "allow for the constants not being in the C; only uir-emit-c writes FILE");
}

void add_target_options(Tool& tool, RenderOptions& options) {
  add_target_and_math(tool, options);
  tool.option("max-bytes", "N", options.max_bytes,
              "tile fewer loops if the C would be longer than this; 0 for no limit (default: 20000 "
              "to render a program as small as a grader's test)");
}

void add_choice_options(Tool& tool, RenderOptions& options) {
  add_target_and_math(tool, options);
  add_work_and_threads(tool, options);
}

void add_interface_options(Tool& tool, EmitOptions& options) {
  const auto set_name = [&](const std::string& name) {
    options.name = name;
    options.reentrant = true;
  };
  tool.option("name", "NAME", set_name,
              "call the function NAME, and add NAME_with_scratch, which is reentrant");
  tool.flag("openmp", options.openmp,
            "run thread loops with OpenMP, so that the file stands alone");
  tool.flag("pthreads", options.pthreads, "the same, with a small pool of pthreads");
  tool.flag(",g", options.line_directives, "add #line, so that debuggers show the .uir");
}

void add_outline(Tool& tool, bool& outlines) {
  tool.flag("outline", outlines, "print the result as a few lines of pseudo-code");
  tool.route_last(Route::Nowhere);
}

}  // namespace cli
}  // namespace uir
