// Whole files, in and out.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace uir {

constexpr size_t kMostFileBytes = size_t{1} << 30;

// Exit 2. The message is "FILE: what went wrong".
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The bytes of a file, or of stdin for "-".
std::string read_file(const std::string& path);

// Writes a file, or stdout for "-". A regular file is either replaced whole or left as it was.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace uir
