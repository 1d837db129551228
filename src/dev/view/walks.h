// What a nest's loops read and write, for the page to draw the order in which they do.
//
// The page runs the loops itself (web/walk.js), so this is only their text as JSON, without values:
//   walk      {origin, arrays, body}
//   array     {name, size, columns, isLocal, accumulates}
//   loop      {name, counter, trips, axis, body}
//   access    {array, at, width, writes, line, from}; `from` is the read that a write only copies
//   at        {constant, terms: [[scale, counter or [op, at...]]...]}, or null if data decides it
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "dev/view/layers.h"
#include "loops/outline.h"

namespace uir {

// Memory is flat. But the first loops over an array still show the length of its rows, by name.
using RowLengths = std::map<std::string, int64_t>;

// A JSON array, with a walk for each source line that became outermost loops of fixed trip counts.
std::string walks_as_json(const Nest& nest, const Outline& outline, const Repeats& repeats,
                          RowLengths& row_lengths);

}  // namespace uir
