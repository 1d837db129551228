// The user's cache of downloads and compiled kernels: $XDG_CACHE_HOME/uir, or ~/.cache/uir.
//
// An entry is named by a digest and appears by one rename. So a reader sees all of it or nothing,
// and writers that race to make the same entry need no lock.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace uir {

// Where the entry is, or would be. These functions throw std::system_error.
std::string cache_path(std::string_view section, std::string_view name);

// `make` writes the file whose path it is given, which then becomes `entry` unless `make` throws.
// The folder of that file is its own, and is removed afterwards.
void fill_cache(const std::string& entry, const std::function<void(const std::string&)>& make);

// A new folder, in the system's temporary one unless told otherwise. It is removed with all it
// holds.
class ScratchFolder {
 public:
  ScratchFolder();
  explicit ScratchFolder(const std::string& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// For `make`.
void write_new_file(const std::string& path, std::string_view bytes);

}  // namespace uir
