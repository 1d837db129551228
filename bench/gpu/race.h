// A race is one program, and the pieces of CUDA that are timed against each other on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/native/gpu_kernel.h"

namespace uir::bench {

// How a contender's buffers must agree with those that the program's C leaves.
enum class Check : uint8_t { Bits, Close, None };

struct Contender {
  std::string name;
  Cuda cuda;
  Check check = Check::Bits;
  double target = 0;  // speed relative to the peer; 0 for none
};

struct Race {
  std::string name;
  Program program;
  RunInputs inputs;
  std::string c;
  std::vector<Contender> ours;
  std::optional<Contender> peer;
};

struct GpuSetup {
  std::string folder = "build/bench/gpu-programs";
  std::vector<std::string> flags;  // for reading the user's files
  std::string peer;                // a command
};

// races.cpp. Both throw UsageError or BuildError.
Race race_of_workload(const std::string& name, const GpuSetup& setup);
Race race_of_file(const std::string& path, const GpuSetup& setup);

// Each of these prints its figures, and returns whether every contender was right, or was built.
bool run_race(const Race& race);          // timing.cpp
bool report_resources(const Race& race);  // resources.cpp

}  // namespace uir::bench
