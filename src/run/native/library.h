// Builds a shared library and loads it into this process.
//
// The library is cached under the digest of its code and of the command that builds it. Where the
// cache cannot be used, it is built in a temporary folder.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace uir {

// The compiler is missing or refused the code, or its output could not be loaded or run.
struct BuildError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct LibrarySource {
  std::string_view language;
  std::string_view file_name;
  std::vector<std::string> command;  // without its input and output
  std::string code;
  double seconds = 0;  // that the compiler may take; 0 is no limit
};

// Both give a handle for dlsym, and throw BuildError.
void* open_library(const LibrarySource& source);
void* open_uncached_library(const LibrarySource& source);

}  // namespace uir
