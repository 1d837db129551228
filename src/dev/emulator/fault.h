// What the emulator has against some CUDA.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace uir {

struct CudaFault : std::runtime_error {
  explicit CudaFault(std::string its_summary, std::string its_details = "")
      : std::runtime_error(its_summary + "\n" + its_details),
        summary(std::move(its_summary)),
        details(std::move(its_details)) {}

  std::string summary;  // one line, with nothing of this program in it
  std::string details;
};

namespace emulator {

// The CUDA runs in a child, where no exception could leave a fiber or a signal handler. So a fault
// ends the child with this status. Its stderr then ends with a NUL, the summary's line and details.
constexpr int kFaultStatus = 97;
[[noreturn]] void stop(const std::string& summary, const std::string& details = "");

}  // namespace emulator
}  // namespace uir
