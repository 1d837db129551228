// Times the rendered CUDA against its peers. `make bench-gpu` runs it: see bench/README.md.
#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include <fmt/core.h>

#include "driver/cli/help.h"
#include "driver/cli/tool.h"
#include "ir/error.h"
#include "race.h"
#include "run/native/gpu.h"
#include "support/files.h"
#include "support/process.h"

namespace uir::bench {
namespace {

// The last three are several times as large as an H100's cache.
constexpr std::array kWorkloads{"gemm_4096x4096x4096", "gemm_i8_4096x4096x4096",
                                "softmax_32768x1024", "layernorm_32768x1024", "chain_33554432"};

bool is_file(const std::string& operand) { return operand.ends_with(".uir"); }

bool has_cublas() {
  return run_command({"nvcc", "-E", "-x", "c++", "-include", "cublas_v2.h", "/dev/null"}).exited(0);
}

int run(std::vector<std::string> operands, const GpuSetup& setup, bool only_files) {
  if (!has_nvcc()) {
    fmt::print(stderr, "bench-gpu: nothing can be measured: {}\n", missing_for_gpu());
    return kNoGpuStatus;
  }
  const bool has_gpu = gpus().why_none.empty();
  if (has_gpu) {
    fmt::print("On {}. A speed is the peer's median time over ours.\n", gpus().names);
  } else {
    fmt::print("Nothing is timed: {}. This is what nvcc reports instead.\n", missing_for_gpu());
  }
  const bool with_cublas = has_cublas();
  if (!with_cublas) fmt::print("cuBLAS is not installed, so the products have no peer.\n");
  if (!only_files && std::ranges::all_of(operands, is_file))
    operands.insert(operands.begin(), kWorkloads.begin(), kWorkloads.end());
  std::filesystem::create_directories(setup.folder);

  bool all_right = true;
  for (const std::string& operand : operands) {
    std::fflush(stdout);
    try {
      Race race =
          is_file(operand) ? race_of_file(operand, setup) : race_of_workload(operand, setup);
      if (!with_cublas && race.peer && race.peer->name == "cuBLAS") race.peer.reset();
      all_right &= has_gpu ? run_race(race) : report_resources(race);
    } catch (const BuildError& error) {
      fmt::print(stderr, "FAILED {}: {}\n", operand, error.what());
      all_right = false;
    }
  }
  return all_right ? cli::kOk : cli::kDiffers;
}

}  // namespace
}  // namespace uir::bench

int main(int argc, char** argv) {
  using namespace uir;
  cli::CommandLine line({.name = "bench-gpu",
                         .summary = "time the rendered CUDA against cuBLAS, copies and a peer",
                         .example =
                             "bench-gpu gemm_512x512x512 softmax_4096x1024\n"
                             "bench-gpu --flag=--dialect=10-411 --peer='oracle render-cuda' f.uir",
                         .operands = "[WORKLOAD...] [FILE.uir...]",
                         .max_operands = SIZE_MAX});
  bench::GpuSetup setup;
  bool only_files = false;
  bool help = false;
  line.option("peer", "CMD", setup.peer, "race render-cuda against what `CMD FILE` prints");
  line.option("flag", "OPTION", setup.flags, "read each FILE with this, such as --week=8");
  line.flag("only-files", only_files, "leave out the standard workloads");
  line.option("out", "DIR", setup.folder,
              "where the programs go (default build/bench/gpu-programs)");
  line.flag("help,h", help, "show this help");
  try {
    line.parse({argv + 1, argv + argc});
    if (!help) return bench::run(line.operands(), setup, only_files);
    write_file("-", cli::help_text(line));
    return cli::kOk;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench-gpu: %s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? cli::kBadUsage : cli::kInvalid;
  }
}
