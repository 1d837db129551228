// Builds one workload in each variant, checks every result, and times them beside the peers.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "workload.h"

namespace uir::bench {

struct Variant {
  std::string_view name;
  std::string_view flag;  // for mlc.sh render
  std::string_view compiler;
};

constexpr auto kVariants = std::to_array<Variant>({
    {"O0", "-O0", "clang"},
    {"exact", "", "clang"},
    {"fast", "--fast-math", "clang"},
    {"exact-gcc", "", "gcc"},
    {"fast-gcc", "--fast-math", "gcc"},
    {"threads", "--threads", "clang"},
});

struct Setup {
  std::string mlc = "./mlc.sh";
  std::vector<std::string> render_flags;
  std::string folder = "build/bench";  // gets each program and its C
  std::vector<Variant> variants;
  double seconds = 0.2;  // to spend on each variant and peer, in a run
};

using Seconds = std::map<std::string, double>;

struct Result {
  std::string peer;  // the fastest
  // For each run, the median call of "peer" and of each variant that was built and right.
  std::vector<Seconds> runs;
  std::vector<std::string> faults;
};

// Relative to the peer, as the median of the runs.
double speed_of(const Result& result, const std::string& variant);

Result measure(const Workload& workload, const std::string& program_path, const Setup& setup);

}  // namespace uir::bench
