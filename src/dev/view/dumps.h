// A folder of files, one for each stage, that any compiler may have written.
#pragma once

#include <string>

#include "dev/view/story.h"
#include "driver/cli/tool.h"

namespace uir {

bool is_folder(const std::string& path);

// Adds a stage for each dump, and gives whether all were valid. It prints the errors of the others.
bool read_dumps(const std::string& folder, const cli::Tool& tool, Story& story);

}  // namespace uir
