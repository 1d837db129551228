// The three jobs of uir-equiv. Each gives the exit status.
#pragma once

#include <string>
#include <vector>

#include "dev/equiv/compare.h"
#include "driver/cli/tool.h"

namespace uir {

struct EquivOptions {
  CompareOptions compare;
  bool fast_math = false;
  bool only_out = false;
  bool prove = false;
  double effort = 1;
  std::string save_prefix;
  std::string pass;
  std::string kernel_name = "kernel";
  std::vector<std::string> only;
};

int prove_rules(cli::Tool& tool, const EquivOptions& options);
int compare_programs(cli::Tool& tool, const EquivOptions& options);
// Silent unless the pass is at fault.
int verify_pass(cli::Tool& tool, const EquivOptions& options);

}  // namespace uir
