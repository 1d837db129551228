// The clock of a profile. C that is made for one calls `tick` between its kernels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace uir {

// The kernel of this number starts, and the one before it ends.
void tick(int32_t kernel);

// For each kernel, the seconds that it took in each call on this thread, since this was last asked.
std::vector<std::vector<double>> take_seconds_between_ticks();

// As "2.50 ms".
std::string duration_text(double seconds);

}  // namespace uir
