// The usual suspects: what a compiler is likely to have got wrong, when it fails in some way.
#pragma once

#include <string>

#include "dev/grade/judge.h"

namespace uir {

constexpr std::string_view kAimLabel = "the test is aimed at";

// Lines that name the rule and the likely mistake, or nothing. They go by the symptom, by what the
// test says that it aims at, or else by the ops of a test that is small enough to tell.
std::string suspects_for(const Input& test, const Finding& failure);

// Lines that give the first rewrites which our simplifier would still make.
struct MissedRewrites {
  std::string as_cause;  // names the first, for the end of a summary
  std::string lines;
};
MissedRewrites missed_in(Program simplified);

}  // namespace uir
