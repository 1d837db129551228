// The whole pipeline in one process, keeping each stage's text and what each pass said it did.
#pragma once

#include <string>
#include <string_view>

#include "dev/view/story.h"
#include "driver/passes.h"

namespace uir {

Stage source_stage();

// Adds the source, then each stage of `mlc.sh render`, and gives what --save-schedule writes. If a
// user's pass fails, its stage is added with the errors before they are thrown.
std::string run_stages(Program program, const Diagnostics& warnings, const PassOptions& options,
                       Story& story);

// Only the stage of this name, which is "source" or a pass. `schedules` is as above.
Listing list_stage(Program program, const PassOptions& options, std::string_view name,
                   std::string& schedules);

}  // namespace uir
