#include "support/cache.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace uir {
namespace {

namespace fs = std::filesystem;

// The XDG specification says to ignore a path that is not absolute.
fs::path cache_root() {
  const char* xdg = std::getenv("XDG_CACHE_HOME");
  if (xdg != nullptr && fs::path(xdg).is_absolute()) return xdg;
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home != '\0') return fs::path(home) / ".cache";
  throw std::system_error(ENOENT, std::system_category(), "neither XDG_CACHE_HOME nor HOME is set");
}

}  // namespace

ScratchFolder::ScratchFolder() : ScratchFolder(fs::temp_directory_path()) {}

ScratchFolder::ScratchFolder(const std::string& parent) : path_(parent + "/partial-XXXXXX") {
  std::error_code error;
  fs::create_directories(parent, error);
  if (!error && mkdtemp(path_.data()) == nullptr) error.assign(errno, std::system_category());
  if (error) throw std::system_error(error, "cannot write to " + parent);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string cache_path(std::string_view section, std::string_view name) {
  return cache_root() / "uir" / section / name;
}

void fill_cache(const std::string& entry, const std::function<void(const std::string&)>& make) {
  const ScratchFolder scratch(fs::path(entry).parent_path());
  const fs::path draft = scratch.path() / fs::path(entry).filename();
  make(draft);
  fs::rename(draft, entry);
}

void write_new_file(const std::string& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  if (!file) throw std::system_error(errno, std::system_category(), "cannot write " + path);
}

}  // namespace uir
