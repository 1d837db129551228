#include "run/native/loaded_kernel.h"

#include <dlfcn.h>

#include <cstdlib>
#include <system_error>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "run/native/thread_pool.h"
#include "support/cache.h"
#include "support/capture.h"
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
UIR_EXPORT void uir_host_call(void *const *buffers) {{
  (void)buffers;
  kernel({});
}}
)";

void build(std::vector<std::string> command, std::string_view code, const std::string& library) {
  const std::string source = library + ".c";
  write_new_file(source, code);
  command.insert(command.end(), {source, "-o", library, "-lm"});
  const Captured compiled = capture(command);
  if (!compiled.succeeded) {
    throw BuildError(fmt::format("{} did not build the kernel\n{}", command[0], compiled.errors));
  }
}

void* open_library(const std::vector<std::string>& command, const std::string& code) {
  const std::string digest = sha256_of(absl::StrJoin(command, " ") + "\n" + code);
  const std::string entry = cache_path("kernels", digest + ".so");
  if (void* library = dlopen(entry.c_str(), RTLD_NOW)) return library;
  fill_cache(entry, [&](const std::string& draft) { build(command, code, draft); });
  if (void* library = dlopen(entry.c_str(), RTLD_NOW)) return library;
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

std::vector<std::string> system_compiler() {
  const char* variable = std::getenv("CC");
  std::vector<std::string> words =
      absl::StrSplit(variable == nullptr ? "" : variable, ' ', absl::SkipEmpty());
  return words.empty() ? std::vector<std::string>{"cc"} : words;
}

LoadedKernel::LoadedKernel(std::string_view code, size_t buffer_count,
                           std::vector<std::string> compiler) {
  compiler.insert(compiler.end(), {"-std=c11", "-O2", "-ffp-contract=off", "-fPIC", "-shared",
                                   "-fvisibility=hidden"});
  try {
    library_.reset(open_library(compiler, with_adapter(code, buffer_count)), dlclose);
  } catch (const std::system_error& error) {
    throw BuildError(fmt::format("the kernel cannot be cached: {}", error.what()));
  }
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
  call_ = reinterpret_cast<decltype(call_)>(dlsym(library_.get(), "uir_host_call"));
}

}  // namespace uir
