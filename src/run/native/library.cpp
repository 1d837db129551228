#include "run/native/library.h"

#include <dlfcn.h>

#include <filesystem>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "ir/error.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/scratch.h"
#include "support/sha256.h"

namespace uir {
namespace {

// Gives the library's path.
std::string build(const LibrarySource& from, const ScratchFolder& folder) {
  const std::string source = fmt::format("{}/{}", folder.path(), from.file_name);
  std::string library = folder.path() + "/kernel.so";
  write_file(source, from.code);
  std::vector<std::string> command = from.command;
  command.insert(command.end(), {source, "-o", library, "-lm"});
  const Ended compiler = with_progress(fmt::format("compiling the {}", from.language), [&] {
    return run_command(command, {.seconds = from.seconds});
  });
  if (compiler.exited(0)) return library;
  throw BuildError(
      fmt::format("{} did not build the kernel\n{}", command[0], compiler.complaint()));
}

// dlopen maps a file and trusts it, so a damaged one would crash or compute something else. An
// entry therefore ends with a digest of its name and its contents, which the loader ignores.
std::string sealed(const std::string& key, const std::string& library) {
  return library + sha256_of(key + library);
}

bool is_intact(const std::string& key, const std::string& entry) {
  if (std::error_code error; !std::filesystem::is_regular_file(entry, error)) return false;
  const std::string bytes = read_file(entry);
  return bytes == sealed(key, bytes.substr(0, bytes.size() - key.size()));
}

// Null if the cache cannot be written, or allows no code to be loaded from it.
void* open_cached(const LibrarySource& source) {
  const std::string key = sha256_of(absl::StrJoin(source.command, "\n") + "\n" + source.code);
  try {
    const std::string folder = cache_folder("kernels");
    const std::string entry = folder + "/" + key + ".so";
    if (!is_intact(key, entry)) {
      std::error_code was_absent;
      std::filesystem::remove_all(entry, was_absent);
      make_folders(folder);
      const ScratchFolder scratch(folder);
      write_file(entry, sealed(key, read_file(build(source, scratch))));
    }
    return dlopen(entry.c_str(), RTLD_NOW);
  } catch (const FileError&) {
    return nullptr;
  }
}

}  // namespace

void* open_library(const LibrarySource& source) {
  void* library = open_cached(source);
  return library != nullptr ? library : open_uncached_library(source);
}

void* open_uncached_library(const LibrarySource& source) {
  const ScratchFolder scratch;
  if (void* library = dlopen(build(source, scratch).c_str(), RTLD_NOW)) return library;
  throw BuildError(fmt::format("the kernel cannot be loaded: {}", dlerror()));
}

}  // namespace uir
