// Times the rendered kernels against OpenBLAS and oneDNN. `make bench` runs it: see
// bench/README.md.
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "driver/cli/help.h"
#include "driver/cli/tool.h"
#include "ir/error.h"
#include "measure.h"
#include "peers.h"
#include "support/files.h"

namespace uir::bench {
namespace {

namespace fs = std::filesystem;

struct Selection {
  std::vector<std::string> patterns;
  std::vector<std::string> variants;
  std::string programs;  // a folder; empty for our own
};

std::vector<Workload> workloads_in(const std::string& folder) {
  std::vector<Workload> workloads;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() != ".uir") continue;
    const std::optional<Workload> workload = workload_named(file.stem().string());
    if (!workload) throw UsageError(file.string() + " is not named like gemm_256x256x256.uir");
    workloads.push_back(*workload);
  }
  std::ranges::sort(workloads, {}, &Workload::name);
  return workloads;
}

// A pattern is a whole name, of any size that you like, or else a part of some known names.
std::vector<Workload> selected_workloads(const Selection& selection) {
  const bool own = selection.programs.empty();
  std::vector<Workload> known = own ? standard_workloads() : workloads_in(selection.programs);
  if (selection.patterns.empty()) return known;
  std::vector<Workload> selected;
  for (const std::string& pattern : selection.patterns) {
    const size_t before = selected.size();
    if (const std::optional<Workload> named = workload_named(pattern); named && own) {
      selected.push_back(*named);
      continue;
    }
    for (const Workload& workload : known) {
      if (workload.name.find(pattern) != std::string::npos) selected.push_back(workload);
    }
    if (selected.size() == before) throw UsageError("no workload matches " + pattern);
  }
  return selected;
}

std::vector<Variant> selected_variants(const std::vector<std::string>& names) {
  std::vector<Variant> variants(kVariants.begin(), kVariants.end());
  std::erase_if(variants, [&](const Variant& variant) {
    return !names.empty() && std::ranges::count(names, variant.name) == 0;
  });
  return variants;
}

void print_line(const Workload& workload, const Result& result) {
  const Seconds& first = result.runs.front();
  fmt::print("{:24} {:10} {:7.3f} ms", workload.name, result.peer, first.at("peer") * 1e3);
  for (const Variant& variant : kVariants) {
    if (const std::string name(variant.name); first.contains(name))
      fmt::print("  {} {:.3g}", name, speed_of(result, name));
  }
  fmt::print("\n");
  std::fflush(stdout);
}

int run(const Selection& selection, Setup setup) {
  const std::vector<Workload> workloads = selected_workloads(selection);
  setup.variants = selected_variants(selection.variants);
  fs::create_directories(setup.folder);

  const std::string peers = fmt::format("{} and {}", start_openblas(), start_onednn());
  fmt::print("Speed relative to the faster of {}:\n", peers);
  nlohmann::ordered_json results;
  bool all_right = true;
  for (const Workload& workload : workloads) {
    const bool own = selection.programs.empty();
    const std::string path =
        (own ? setup.folder : selection.programs) + "/" + workload.name + ".uir";
    if (own) write_file(path, program_for(workload));
    const Result result = measure(workload, path, setup);
    results[workload.name] = {{"peer", result.peer}, {"runs", result.runs}};
    print_line(workload, result);
    for (const std::string& fault : result.faults) {
      fmt::print(stderr, "FAILED {}, {}\n", workload.name, fault);
      all_right = false;
    }
  }
  write_file(setup.folder + "/kernels.json",
             nlohmann::ordered_json{{"peer", peers}, {"results", results}}.dump());
  return all_right ? cli::kOk : cli::kDiffers;
}

}  // namespace
}  // namespace uir::bench

int main(int argc, char** argv) {
  using namespace uir;
  cli::CommandLine line({.name = "bench-kernels",
                         .summary = "time the rendered kernels against OpenBLAS and oneDNN",
                         .example = "bench-kernels softmax gemm_100x200x300 --variant=exact",
                         .operands = "[WORKLOAD...]",
                         .max_operands = SIZE_MAX});
  bench::Selection selection;
  bench::Setup setup;
  bool help = false;
  line.option("variant", "O0|exact|fast|exact-gcc|fast-gcc|threads", selection.variants,
              "measure only this; may be repeated");
  line.option("programs", "DIR", selection.programs, "take the .uir files of DIR, not our own");
  line.option("flag", "OPTION", setup.render_flags, "add an option to mlc.sh render");
  line.option("seconds", "S", setup.seconds,
              "time each kernel for this long in each run (default 0.2)");
  line.option("mlc", "FILE", setup.mlc, "the compiler (default ./mlc.sh)");
  line.option("out", "DIR", setup.folder, "where the C and the figures go (default build/bench)");
  line.flag("help,h", help, "show this help");
  try {
    line.parse({argv + 1, argv + argc});
    selection.patterns = line.operands();
    if (!help) return bench::run(selection, setup);
    write_file("-", cli::help_text(line));
    return cli::kOk;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench-kernels: %s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? cli::kBadUsage : cli::kInvalid;
  }
}
