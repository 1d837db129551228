// A crash is our bug like any other, and must not look like bad input to the next tool.
#pragma once

#include <string>

namespace uir::cli {

// On a fatal signal, writes the two texts and exits with `status`.
void on_crash(std::string for_stderr, std::string for_stdout, int status);

}  // namespace uir::cli
