// The whole pipeline in one process, keeping each stage's text and what each pass said it did.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dev/view/listing.h"
#include "driver/passes.h"

namespace uir {

struct Stage {
  std::string_view name;
  std::string job;  // a sentence for the reader
  Listing listing;
  Remarks remarks;
  std::string schedules;  // what --save-schedule writes
};

Stage source_stage(Listing listing);

// The source, then each stage of `mlc.sh render` up to and including the one named `last`.
// "c" stands for the last stage, which is named "cuda" for that target.
std::vector<Stage> run_stages(Program program, const Diagnostics& warnings,
                              const PassOptions& options, std::string_view last = "c");

}  // namespace uir
