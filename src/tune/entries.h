// The entries of a schedule file, with where in the program each applies.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "schedule/tile.h"

namespace uir::tuner {

// Top-level statements of the plain loops. They are the same under every schedule, so times are
// kept by place.
using Places = std::set<NodeId>;

struct Entry {
  tiler::Schedule schedule;
  std::string text;  // as its file has it, with the comments above it
  Places places;
  int64_t unrolled_size = 0;  // statements, each counted once for each trip of upcast loops
  int64_t widest_tile = 0;    // the most such trips that any one has
};
using Entries = std::vector<Entry>;

// The place of a top-level statement of the tiled nest, or kNoNode if no schedule wrote it.
NodeId place_of(const Statement& statement, const Tiled& tiled);

// `given` is the file that the nest was tiled by, or null.
Entries entries_of(const Nest& nest, const Tiled& tiled, const tiler::ScheduleFile* given);

std::string text_of(const tiler::Schedule& schedule);
// Without comments, so that equal schedules have equal texts.
std::string steps_of(const Entries& entries);
// The first line of a file, and any comments after it that belong to no entry.
std::string preamble_of(const tiler::ScheduleFile& file);
std::string file_of(std::string preamble, const Entries& entries);

// The fewest entries that can take each other's place. They are one on each side, unless the two
// sides fuse other kernels, or a loop that is no kernel holds several.
struct Change {
  Places places;
  Entries before;
  Entries after;

  bool is_none() const { return steps_of(before) == steps_of(after); }
};
using Changes = std::vector<Change>;

// These cover all entries, in the order of the program.
Changes changes_between(const Entries& before, const Entries& after);
Entries with_changes(Entries entries, const Changes& changes);

}  // namespace uir::tuner
