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
  double seconds = 0.5;  // to spend on timing each variant and peer
};

struct Timing {
  double seconds = 0;  // the best of its runs
  size_t code_bytes = 0;
};

struct Result {
  Workload workload;
  std::string peer;  // the fastest
  double peer_seconds = 0;
  std::map<std::string_view, Timing> variants;  // those that were built and right
  std::vector<std::string> faults;
};

Result measure(const Workload& workload, const std::string& program_path, const Setup& setup);

}  // namespace uir::bench
