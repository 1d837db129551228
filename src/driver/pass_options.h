// What can be asked of the passes, and the command-line options that ask it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/cli/tool.h"
#include "driver/render.h"
#include "loops/simplify/report.h"

namespace uir {

struct RuleOptions {
  std::vector<std::string> files;
  std::vector<std::string> only;
  std::vector<std::string> disabled;
  std::optional<std::vector<Rule>> selected;  // if the three above make a difference
  bool lists = false;

  const std::vector<Rule>& in_use() const;
};

struct PassOptions {
  RuleOptions rules;
  ReportOptions reports;
  bool only_out = false;
  RenderOptions render;
  std::string schedule_file;
  std::string saved_schedule_file;
  bool explains = false;  // a pass gives its remarks

  // For a tool that runs the whole pipe.
  bool optimizes = true;
  std::map<std::string, std::string, std::less<>> replacements;  // a command, by its stage

  // Reads the rules and the schedules. Call it once, since a file may be a pipe.
  void read_files();
};

namespace cli {

void add_rule_options(Tool& tool, PassOptions& options);
void add_rule_reports(Tool& tool, PassOptions& options);
void add_explain(Tool& tool, PassOptions& options);
// Those of add_target_options, and the choices that only the tiler makes.
void add_tile_options(Tool& tool, PassOptions& options);
// --explain, and the emitter's options that change the size of the C.
void add_tile_reports(Tool& tool, PassOptions& options);

void add_target_options(Tool& tool, RenderOptions& options);
// Those that the choosers go by.
void add_choice_options(Tool& tool, RenderOptions& options);
void add_interface_options(Tool& tool, EmitOptions& options);
void add_outline(Tool& tool, bool& outlines);

}  // namespace cli
}  // namespace uir
