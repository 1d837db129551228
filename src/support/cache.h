// The user's cache of downloads and compiled kernels: $XDG_CACHE_HOME/uir, or ~/.cache/uir.
//
// An entry is named by a digest, and write_file makes it appear by one rename. So a reader sees all
// of it or nothing, and writers that race to make the same entry need no lock.
#pragma once

#include <string>
#include <string_view>

namespace uir {

// Where the entries of one kind are, or would be. Throws FileError if the user has no cache.
std::string cache_folder(std::string_view section);

}  // namespace uir
