// The schedules of one program, by the ids of their kernels. A file's entries go in first, and then
// the chooser's for the kernels that are left. Lowering only ever looks things up here, so it does
// the same whether a schedule was just chosen, or saved and read back.
#pragma once

#include <set>

#include "schedule/runs.h"
#include "schedule/text.h"

namespace uir::tiler {

class ScheduleTable {
 public:
  explicit ScheduleTable(const Program& program) : program_(program) {}

  // Finds each entry's kernels among these runs: by its id, or else by its names. Throws
  // InvalidProgram for an entry that has none, or whose kernels have an entry already.
  void add_file(const ScheduleFile& file, std::span<const Run* const> runs);

  // For the kernels from `first` on. If equal ones have a schedule already, that one stays.
  void add(Schedule schedule, const Run& run, size_t first);

  // The schedule that covers the most kernels from `first` on, or null.
  Schedule* find(const Run& run, size_t first);

  // Those that lowering has used, in order, with the names and the legends of their kernels.
  void mark_used(Schedule& schedule, Kernels kernels);
  std::vector<Schedule> used() const;
  // Of the entries of the file, one that was not used, or null.
  const Schedule* unused_entry() const;

 private:
  void add_entry(const ScheduleFile& file, Schedule entry, Kernels kernels, const std::string& id);

  const Program& program_;
  std::map<std::string, Schedule> by_id_;
  std::set<size_t, std::greater<>> lengths_;
  std::vector<const Schedule*> used_;
  std::set<std::string> used_ids_;
};

}  // namespace uir::tiler
