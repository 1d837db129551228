#include "run/budget.h"

#include <cstdlib>

#include <fmt/core.h>

#include "ir/limits.h"
#include "run/interpreter.h"

namespace uir {

void require_run_bytes(size_t bytes, Origin origin) {
  if (bytes <= limits::kRunBytes) return;
  throw InvalidInput(origin, rule::kLimits,
                     fmt::format("running this takes more memory than the limit of {} GiB",
                                 limits::kRunBytes >> 30));
}

SharedWords Budget::allocate(int64_t words, Origin origin) {
  // A count past the limit on elements has saturated, and stands for any size at all.
  if (words > limits::kElements) require_run_bytes(SIZE_MAX, origin);
  const size_t bytes = static_cast<size_t>(words) * sizeof(uint32_t);
  require_run_bytes(live_bytes_ + bytes, origin);
  // calloc leaves the pages untouched, so a huge buffer costs only the part that is used.
  auto* zeros = static_cast<uint32_t*>(std::calloc(words, sizeof(uint32_t)));
  if (zeros == nullptr) {
    throw InvalidInput(origin, rule::kLimits,
                       fmt::format("this machine has no memory for another {} bytes", bytes));
  }
  live_bytes_ += bytes;
  return {zeros, [this, bytes](uint32_t* dead) {
            std::free(dead);
            live_bytes_ -= bytes;
          }};
}

void Budget::give_up() { throw OutOfSteps(); }

}  // namespace uir
