#include "run/native/loaded_kernel.h"

#include <dlfcn.h>
#include <wordexp.h>

#include <cstdlib>
#include <filesystem>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "ir/error.h"
#include "run/native/thread_pool.h"
#include "run/native/ticks.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/scratch.h"
#include "support/sha256.h"

namespace uir {
namespace {

// Follows the kernel's C. It gives every kernel one signature, and its thread loops to our pool.
constexpr std::string_view kAdapter = R"(
#include <stdint.h>
#define UIR_EXPORT __attribute__((visibility("default")))
UIR_EXPORT void (*uir_host_pool)(int32_t, void (*)(int32_t, void *), void *);
void uir_parallel_for(int32_t trips, void (*body)(int32_t, void *), void *context) {{
  uir_host_pool(trips, body, context);
}}
UIR_EXPORT void (*uir_host_tick)(int32_t);
void uir_tick(int32_t kernel) {{ uir_host_tick(kernel); }}
UIR_EXPORT void uir_host_call(void *const *buffers) {{
  (void)buffers;
  kernel({});
}}
)";

// Gives the library's path.
std::string build(std::vector<std::string> command, std::string_view code,
                  const ScratchFolder& folder) {
  const std::string source = folder.path() + "/kernel.c";
  std::string library = folder.path() + "/kernel.so";
  write_file(source, code);
  command.insert(command.end(), {source, "-o", library, "-lm"});
  const Ended compiler = with_progress("compiling the C", [&] { return run_command(command); });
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
void* open_cached(const std::vector<std::string>& command, const std::string& code) {
  const std::string key = sha256_of(absl::StrJoin(command, "\n") + "\n" + code);
  try {
    const std::string folder = cache_folder("kernels");
    const std::string entry = folder + "/" + key + ".so";
    if (!is_intact(key, entry)) {
      std::error_code was_absent;
      std::filesystem::remove_all(entry, was_absent);
      make_folders(folder);
      const ScratchFolder scratch(folder);
      write_file(entry, sealed(key, read_file(build(command, code, scratch))));
    }
    return dlopen(entry.c_str(), RTLD_NOW);
  } catch (const FileError&) {
    return nullptr;
  }
}

void* open_library(const std::vector<std::string>& command, const std::string& code) {
  if (void* library = open_cached(command, code)) return library;
  const ScratchFolder scratch;
  if (void* library = dlopen(build(command, code, scratch).c_str(), RTLD_NOW)) return library;
  throw BuildError(fmt::format("the kernel cannot be loaded: {}", dlerror()));
}

}  // namespace

std::string with_adapter(std::string_view code, size_t buffer_count) {
  std::string arguments;
  for (size_t i = 0; i < buffer_count; ++i) {
    arguments += fmt::format("{}buffers[{}]", i == 0 ? "" : ", ", i);
  }
  return std::string(code) + fmt::format(kAdapter, arguments);
}

std::vector<std::string> c_compiler(std::string command) {
  const char* variable = std::getenv("CC");
  if (command.empty() && variable != nullptr) command = variable;
  wordexp_t split{};
  if (wordexp(command.c_str(), &split, WRDE_NOCMD) != 0) {
    throw UsageError(fmt::format(
        "the C compiler must be a command and its flags, quoted as for a shell, not `{}`",
        command));
  }
  std::vector<std::string> words(split.we_wordv, split.we_wordv + split.we_wordc);
  wordfree(&split);
  return words.empty() ? std::vector<std::string>{"cc"} : words;
}

LoadedKernel::LoadedKernel(std::string_view code, size_t buffer_count,
                           std::vector<std::string> compiler) {
  compiler.insert(compiler.end(), {"-std=c11", "-O2", "-ffp-contract=off", "-fPIC", "-shared",
                                   "-fvisibility=hidden"});
  library_.reset(open_library(compiler, with_adapter(code, buffer_count)), dlclose);
  bind();
}

LoadedKernel::LoadedKernel(const std::string& library) {
  void* opened = dlopen(library.c_str(), RTLD_NOW);
  if (opened == nullptr) throw BuildError(dlerror());
  library_.reset(opened, dlclose);
  bind();
}

void LoadedKernel::bind() {
  *static_cast<decltype(&parallel_for)*>(dlsym(library_.get(), "uir_host_pool")) = parallel_for;
  *static_cast<decltype(&tick)*>(dlsym(library_.get(), "uir_host_tick")) = tick;
  call_ = reinterpret_cast<decltype(call_)>(dlsym(library_.get(), "uir_host_call"));
}

}  // namespace uir
