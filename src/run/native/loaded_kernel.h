// C that meets the render contract, compiled into a shared library and loaded into this process.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "run/native/library.h"

namespace uir {

// The words of `command`, or else of $CC, or else cc, as a shell splits them. Throws UsageError.
std::vector<std::string> c_compiler(std::string command = "");

// The C, and after it the entry points that LoadedKernel looks for.
std::string with_adapter(std::string_view code, size_t buffer_count);

// `compiler` is given the grader's flags without the sanitizer: -std=c11 -O2 -ffp-contract=off.
LibrarySource kernel_library(std::string_view code, size_t buffer_count,
                             std::vector<std::string> compiler = c_compiler());

class LoadedKernel {
 public:
  LoadedKernel(std::string_view code, size_t buffer_count,
               std::vector<std::string> compiler = c_compiler());
  // Loads a shared library that the caller has built from `with_adapter`.
  explicit LoadedKernel(const std::string& library);
  // Takes over one that is open.
  explicit LoadedKernel(void* library);

  // Thread loops run on run/native/thread_pool.h.
  void operator()(std::span<void* const> buffers) const { call_(buffers.data()); }

 private:
  std::shared_ptr<void> library_;
  void (*call_)(void* const*) = nullptr;
};

}  // namespace uir
