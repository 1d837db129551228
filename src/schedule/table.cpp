#include "schedule/table.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "lang/text/diagnostic.h"
#include "loops/nest/decision.h"
#include "schedule/dependences.h"

namespace uir::tiler {
namespace {

constexpr size_t kMostNamesShown = 12;

// Calls visit(schedule, kernel) for the schedule of each single kernel.
template <typename Entry, typename Visit>
void for_each_kernel(Entry& schedule, size_t& next, Visit visit) {
  if (!schedule.fuse) return visit(schedule, next++);
  for (Entry& member : schedule.members) for_each_kernel(member, next, visit);
}

template <typename Entry, typename Visit>
void for_each_kernel(Entry& schedule, Visit visit) {
  size_t next = 0;
  for_each_kernel(schedule, next, visit);
}

// Every stretch of so many consecutive kernels.
struct Stretches {
  std::map<std::string, Kernels> by_id;
  std::map<Names, Kernels> by_names;
  std::map<Names, std::set<std::string>> ids_by_names;

  Stretches(const Program& program, std::span<const Run* const> runs, size_t length) {
    for (const Run* run : runs) {
      for (size_t first = 0; first + length <= run->size(); ++first) {
        const Kernels kernels = Kernels(run->kernels).subspan(first, length);
        const std::string id = run->id_of(first, length);
        Names names;
        for (const Kernel& kernel : kernels) names.emplace_back(nest_name(program, kernel.origin));
        by_id.emplace(id, kernels);
        ids_by_names[names].insert(id);
        by_names.emplace(names, kernels);
      }
    }
  }
};

std::string listed(const Names& names) { return "%" + printable(absl::StrJoin(names, " %"), 200); }

std::string kernels_on_offer(const Stretches& singles) {
  Names names;
  for (const auto& [name, kernel] : singles.by_names) names.push_back(name.front());
  if (names.empty()) return "this program has no kernels; --explain says why";
  const bool has_more = names.size() > kMostNamesShown;
  names.resize(std::min(names.size(), kMostNamesShown));
  return fmt::format("the kernels are {}{}; --save-schedule writes an entry for each",
                     listed(names), has_more ? " and more" : "");
}

// Equal kernels read other buffers, so a buffer's name gives way to the numbers of its inputs.
void number_inputs(const ScheduleFile& file, const Program& program, const Kernel& kernel,
                   Steps& steps) {
  const std::vector<NodeId> inputs = inputs_of(program.graph, kernel);
  for (Step& step : steps) {
    Stage* stage = std::get_if<Stage>(&step.action);
    if (stage == nullptr) continue;
    for (const std::string& name : std::exchange(stage->inputs, {})) {
      const size_t before = stage->inputs.size();
      if (name.starts_with('$')) stage->inputs.push_back(name);
      for (size_t n = 0; n < inputs.size(); ++n) {
        if (name_of_input(program, inputs[n]) == name)
          stage->inputs.push_back(fmt::format("${}", n + 1));
      }
      if (stage->inputs.size() > before) continue;
      file.refuse(step.line, fmt::format("{} is not an input of this kernel", printable(name)),
                  "it has " + legend_of(program, kernel));
    }
  }
}

}  // namespace

void ScheduleTable::add_file(const ScheduleFile& file, std::span<const Run* const> runs) {
  std::map<size_t, Stretches> by_length;
  const auto stretches_of = [&](size_t length) -> const Stretches& {
    return by_length.try_emplace(length, program_, runs, length).first->second;
  };
  for (const Schedule& entry : file.entries) {
    const Stretches& stretches = stretches_of(entry.kernel_count());
    Names names;
    for_each_kernel(entry, [&](const Schedule& member, size_t) { names.push_back(member.name); });
    const auto named = stretches.ids_by_names.find(names);
    const bool is_named = named != stretches.ids_by_names.end();
    if (const auto known = stretches.by_id.find(entry.id); known != stretches.by_id.end()) {
      const bool is_that_one = is_named && named->second == std::set{entry.id};
      add_entry(file, entry, is_that_one ? stretches.by_names.at(names) : known->second, entry.id);
    } else if (!is_named) {
      file.refuse(entry.line,
                  entry.fuse
                      ? fmt::format("this program has no kernels {} that come one after the other",
                                    listed(names))
                      : fmt::format("this program has no kernel {}", listed(names)),
                  kernels_on_offer(stretches_of(1)));
    } else if (named->second.size() > 1) {
      file.refuse(entry.line, fmt::format("several different kernels are called {}", listed(names)),
                  "say which: id=" + printable(absl::StrJoin(named->second, " or id="), 200));
    } else {
      add_entry(file, entry, stretches.by_names.at(names), *named->second.begin());
    }
  }
}

void ScheduleTable::add_entry(const ScheduleFile& file, Schedule entry, Kernels kernels,
                              const std::string& id) {
  for_each_kernel(entry, [&](Schedule& member, size_t i) {
    number_inputs(file, program_, kernels[i], member.steps);
  });
  entry.id = id;
  lengths_.insert(kernels.size());
  const StatementId line = entry.line;
  const auto [held, is_new] = by_id_.emplace(id, std::move(entry));
  if (is_new) return;
  file.refuse(line,
              fmt::format("line {} is for this kernel already, or for one just like it",
                          held->second.line + 1),
              "kernels with the same structure and sizes share one entry");
}

void ScheduleTable::add(Schedule schedule, const Run& run, size_t first) {
  lengths_.insert(schedule.kernel_count());
  schedule.id = run.id_of(first, schedule.kernel_count());
  by_id_.emplace(schedule.id, schedule);
}

Schedule* ScheduleTable::find(const Run& run, size_t first) {
  for (const size_t length : lengths_) {
    if (first + length > run.size()) continue;
    if (const auto found = by_id_.find(run.id_of(first, length)); found != by_id_.end())
      return &found->second;
  }
  return nullptr;
}

void ScheduleTable::mark_used(Schedule& schedule, Kernels kernels) {
  if (!used_ids_.insert(schedule.id).second) return;
  used_.push_back(&schedule);
  for_each_kernel(schedule, [&](Schedule& member, size_t i) {
    member.name = nest_name(program_, kernels[i].origin);
    member.legend = legend_of(program_, kernels[i]);
  });
}

std::vector<Schedule> ScheduleTable::used() const {
  std::vector<Schedule> schedules;
  schedules.reserve(used_.size());
  for (const Schedule* schedule : used_) schedules.push_back(*schedule);
  return schedules;
}

const Schedule* ScheduleTable::unused_entry() const {
  for (const auto& [id, schedule] : by_id_) {
    if (schedule.line != kNoStatement && !used_ids_.contains(id)) return &schedule;
  }
  return nullptr;
}

}  // namespace uir::tiler
