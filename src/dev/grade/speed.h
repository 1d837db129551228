// The course's `# speed: X`.
#pragma once

#include <string>

#include "dev/grade/judge.h"

namespace uir {

// Throws a Finding unless `code` leaves the same bits as the reference's C, and has at least
// `least_ratio` of its speed. If `of_oracle` is empty, our own untiled C is the reference.
void check_speed(const std::string& code, std::string of_oracle, const Program& program,
                 double least_ratio, const JudgeOptions& options);

}  // namespace uir
