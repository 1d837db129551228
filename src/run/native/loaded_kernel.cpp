#include "run/native/loaded_kernel.h"

#include <dlfcn.h>
#include <wordexp.h>

#include <cstdlib>

#include <fmt/core.h>

#include "ir/error.h"
#include "run/native/thread_pool.h"
#include "run/native/ticks.h"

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

LibrarySource kernel_library(std::string_view code, size_t buffer_count,
                             std::vector<std::string> compiler) {
  compiler.insert(compiler.end(), {"-std=c11", "-O2", "-ffp-contract=off", "-fPIC", "-shared",
                                   "-fvisibility=hidden"});
  return {"C", "kernel.c", std::move(compiler), with_adapter(code, buffer_count)};
}

LoadedKernel::LoadedKernel(std::string_view code, size_t buffer_count,
                           std::vector<std::string> compiler)
    : LoadedKernel(open_library(kernel_library(code, buffer_count, std::move(compiler)))) {}

LoadedKernel::LoadedKernel(const std::string& library)
    : LoadedKernel(dlopen(library.c_str(), RTLD_NOW)) {}

LoadedKernel::LoadedKernel(void* library) {
  if (library == nullptr) throw BuildError(dlerror());
  library_.reset(library, dlclose);
  *static_cast<decltype(&parallel_for)*>(dlsym(library_.get(), "uir_host_pool")) = parallel_for;
  *static_cast<decltype(&tick)*>(dlsym(library_.get(), "uir_host_tick")) = tick;
  call_ = reinterpret_cast<decltype(call_)>(dlsym(library_.get(), "uir_host_call"));
}

}  // namespace uir
