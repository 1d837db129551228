#include "dev/emulator/fault.h"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

namespace uir::emulator {

void stop(const std::string& summary, const std::string& details) {
  fmt::print(stderr, "{}{}\n{}", '\0', summary, details);
  std::_Exit(kFaultStatus);
}

}  // namespace uir::emulator
