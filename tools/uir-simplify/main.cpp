#include <cstdio>

#include "driver/cli/tool.h"
#include "loops/simplify/report.h"
#include "loops/simplify/simplify.h"
#include "support/files.h"

using namespace uir;

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-simplify",
      .summary = "apply rewrite rules until none is left to apply",
      .example = "uir-simplify --trace examples/index_math.uir\n"
                 "uir-simplify --why-not div-of-mul examples/index_math.uir",
      .details = "Inlines calls, and keeps the buffers, the asserts and %out. NAMES is a "
                 "comma-separated list of rules, in which * stands for any text. The reports go "
                 "to stderr.",
      .is_filter = true,
  });
  SimplifyOptions options;
  ReportOptions reports;
  std::vector<std::string> files;
  std::vector<std::string> only;
  std::vector<std::string> disabled;
  bool list = false;
  tool.input_file("rules", "FILE", files, "add the rules of FILE, ahead of the built-in ones");
  tool.option("only", "NAMES", only, "use only these rules");
  tool.option("disable", "NAMES", disabled, "do not use these rules");
  tool.flag("list-rules", list, "print the rules in the order they are tried, and stop");
  tool.flag("trace", reports.trace, "print each rewrite, with its rule and source line");
  tool.flag("stats", reports.stats, "count the rewrites of each rule");
  tool.option("why-not", "RULE", reports.why_not, "show where RULE came closest, and what failed");
  tool.flag("require-out", options.only_out, "insist on %out, and keep only what it needs");

  return tool.run(argc, argv, [&] {
    for (const std::string& file : files) {
      add_rules(options.rules, read_rules(read_file(file), file, options.rules));
    }
    options.rules = select_rules(std::move(options.rules), only, disabled);
    if (list) {
      tool.write(list_rules(options.rules));
      return cli::kOk;
    }
    Program program = tool.read_program();
    Report report(reports, program, options);
    program = simplify(std::move(program), std::move(options));
    std::fputs(report.summary(program).c_str(), stderr);
    tool.write_program(std::move(program));
    return cli::kOk;
  });
}
