// Whole files, in and out. Failures are InvalidInput, and name the file and the cause.
#pragma once

#include <string>
#include <string_view>

namespace uir::cli {

// The bytes of a file, or of stdin for "-".
std::string read_file(const std::string& path);

// Writes a file, or stdout for "-". A regular file is either replaced whole or left as it was.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace uir::cli
