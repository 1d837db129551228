// Finds the layers of a large program that repeat the one before, so that a page can leave them
// out.
#pragma once

#include <cstdint>
#include <vector>

#include "dev/view/listing.h"

namespace uir {

// Source lines from `first` on are a layer, and those from `folded` to `last` are copies of it.
struct Repeat {
  uint32_t first;
  uint32_t folded;
  uint32_t last;
  size_t copies;
};
using Repeats = std::vector<Repeat>;

// In order. A small program has none, since it can be read whole.
Repeats find_repeats(const Program& program);

bool is_folded(const Repeats& repeats, uint32_t origin);

// Puts one row in place of each run of rows that came from the copies. A row with a message stays.
Listing folded(Listing listing, const Repeats& repeats);

}  // namespace uir
