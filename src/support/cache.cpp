#include "support/cache.h"

#include <cstdlib>
#include <filesystem>

#include "support/files.h"

namespace uir {
namespace {

namespace fs = std::filesystem;

// The XDG specification says to ignore a path that is not absolute.
fs::path cache_root() {
  const char* xdg = std::getenv("XDG_CACHE_HOME");
  if (xdg != nullptr && fs::path(xdg).is_absolute()) return xdg;
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home != '\0') return fs::path(home) / ".cache";
  throw FileError("there is no cache: neither XDG_CACHE_HOME nor HOME is set");
}

}  // namespace

std::string cache_folder(std::string_view section) { return cache_root() / "uir" / section; }

}  // namespace uir
