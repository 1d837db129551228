// When the course brings in each part of the language.
#pragma once

#include "ir/program.h"
#include "lang/text/input.h"

namespace uir {

namespace week {
constexpr int kMemory = 2;
constexpr int kLoops = 3;
constexpr int kVectors = 4;
constexpr int kMovement = 5;
constexpr int kMath = 6;
constexpr int kAxes = 7;
constexpr int kKernels = 8;
constexpr int kTensorCores = 9;
constexpr int kDevices = 10;
}  // namespace week

// The first week that has all that a program uses. It must be as checking left it.
int first_week_of(const Program& program);

// The N of the last folder in a test's path that is called weekN. Without one, its first week.
int week_of_test(Input test);

}  // namespace uir
