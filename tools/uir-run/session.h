// One use of uir-run: load buffers, run the steps, check the asserts, then show and save.
#pragma once

#include <string>
#include <vector>

#include "driver/pass_options.h"

namespace uir {

struct SessionOptions {
  std::vector<std::string> loads;  // NAME=FILE
  std::vector<std::string> saves;
  std::vector<std::string> shows;  // names
  bool random = false;
  bool print = false;
  int64_t max_elements = 1000;
  int64_t steps = 1;
  bool time = false;
  bool native = false;
  PassOptions compiling{.render = {.max_bytes = 0}};
};

// Returns the exit status.
int run_session(const Program& program, const SessionOptions& options, const cli::Tool& tool);

}  // namespace uir
