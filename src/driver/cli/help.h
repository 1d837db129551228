// Several views of one set of option definitions.
#pragma once

#include <string>
#include <string_view>

#include "driver/cli/options.h"

namespace uir::cli {

std::string version_text(const CommandLine& command);

// What --help prints.
std::string help_text(const CommandLine& command);
// The source of a man page, for section 1.
std::string man_page(const CommandLine& command);
// A script for bash to source.
std::string bash_completion(const CommandLine& command);
// Lines for mlc.sh to source: the options that it should hand to this tool, and whether it is a
// pass.
std::string routes(const CommandLine& command);

}  // namespace uir::cli
