// The passes between the checker and the emitter, one row each. Their tools, the pipes of mlc.sh,
// native runs, the explorer and the fuzzer all come from this table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/pass_options.h"

namespace uir {

// A rule that fired, or a decision.
struct Remark {
  uint32_t origin;  // a line of the user's file
  std::string title;
  std::string text;
};
using Remarks = std::vector<Remark>;

struct PassResult {
  Program program;
  PrintOptions order;
  Remarks remarks;        // only for PassOptions::explains
  std::string report;     // for stderr
  std::string note;       // the same, unless notes are off
  std::string schedules;  // what --save-schedule writes
};

struct Pass {
  using AddOptions = void (*)(cli::Tool&, PassOptions&);

  std::string_view name;
  // The help of the tool uir-NAME, as in cli::About.
  std::string_view summary;
  std::string_view details;
  std::string_view example;
  bool is_optimization = false;          // -O0 leaves it out
  AddOptions add_options = nullptr;      // for every tool that runs the pass
  AddOptions add_own_options = nullptr;  // for its own tool only
  PassResult (*run)(Program, const PassOptions&);
};

// In the order of the pipe.
std::span<const Pass> all_passes();
// Null if there is none.
const Pass* pass_named(std::string_view name);
// As the choices of an option: "desugar|simplify|...".
std::string pass_choices();

}  // namespace uir
