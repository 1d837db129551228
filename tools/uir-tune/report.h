// What the user sees of a search.
#pragma once

#include "tune/search.h"

namespace uir::tuner {

// News gets a line of its own on stderr. On a terminal, the line after it shows the rest.
void show(const Progress& progress);
void clear_progress();

// Before and after, for the kernels that matter and for the whole program.
std::string table_of(const Outcome& outcome);

// The best entries, where each that is new says so. `times` may be null.
Entries commented(const Changes& changes, const Times* times);

}  // namespace uir::tuner
