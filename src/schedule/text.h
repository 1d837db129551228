// Schedules as text, which docs/schedules.md describes:
//
//   # uir schedule 1
//   kernel %sum id=5f3a9c1e22aa
//     split j 16 -> panel j
//     stage $2 as panel k j {
//       ...
//     }
#pragma once

#include <memory>

#include "lang/text/source.h"
#include "schedule/schedule.h"

namespace uir::tiler {

constexpr std::string_view kScheduleMark = "# uir schedule";
constexpr int kScheduleFormat = 1;

struct ScheduleFile {
  std::shared_ptr<const Source> source;  // each of its lines is a statement
  std::vector<Schedule> entries;

  // Throws InvalidProgram.
  [[noreturn]] void refuse(StatementId line, std::string message, std::string help = "") const;
};

// Throws InvalidProgram.
ScheduleFile read_schedules(std::string bytes, const std::string& path);

std::string print_schedules(std::span<const Schedule> schedules);

}  // namespace uir::tiler
