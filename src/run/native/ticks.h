// The clock of a profile. C that is made for one calls `tick` between its kernels.
#pragma once

#include <cstdint>
#include <vector>

namespace uir {

// The kernel of this number starts, and the one before it ends.
void tick(int32_t kernel);

// For each kernel, the seconds that it took in each call so far on this thread.
const std::vector<std::vector<double>>& seconds_between_ticks();

}  // namespace uir
