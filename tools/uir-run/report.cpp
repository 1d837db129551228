#include "report.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/diagnostic.h"
#include "lang/text/print.h"
#include "run/explain.h"
#include "run/native/ticks.h"

namespace uir {
namespace {

std::string_view without_sigil(std::string_view name) {
  return name.starts_with('%') ? name.substr(1) : name;
}

}  // namespace

std::vector<NodeId> nodes_named(const Program& program, const std::vector<std::string>& names) {
  std::vector<NodeId> nodes;
  for (const std::string& written : names) {
    const std::string_view name = without_sigil(written);
    const StatementId statement = program.source->find(name);
    if (statement == kNoStatement) {
      throw UsageError(fmt::format("--show: the program has no %{}", printable(name)));
    }
    const NodeId node = program.node_of_statement[statement];
    if (node == kNoNode || program.graph[node].dtype == DType::Void) {
      throw UsageError(fmt::format("--show: %{} has no value; name a value or a memory", name));
    }
    nodes.push_back(node);
  }
  return nodes;
}

void Printout::add_value(std::string_view name, const Tensor& value, std::string_view remark) {
  text_ +=
      fmt::format("%{}: {} = {}{}{}\n", without_sigil(name), type_text(value.dtype, value.shape),
                  to_text(value, most_), remark.empty() ? "" : "  # ", remark);
}

void Printout::add_trips(std::string_view name, Interpreter& interpreter, NodeId node,
                         const RunInputs& inputs) {
  int64_t trips = 0;
  interpreter.trace(node, inputs, [&](const Trip& trip) {
    if (++trips <= most_) add_value(name, trip.value, counters_text(trip.counters));
  });
  if (trips > most_) {
    text_ += fmt::format("%{}: and {} more trip{}\n", without_sigil(name), trips - most_,
                         trips - most_ == 1 ? "" : "s");
  } else if (trips == 0) {
    text_ += fmt::format("%{}: never runs; its loop makes no trips, or no effect there uses it\n",
                         without_sigil(name));
  }
}

std::string timing_line(double seconds, int64_t steps, const std::optional<Work>& step_work) {
  const double each = seconds / static_cast<double>(steps);
  std::string line = "time: " + duration_text(seconds);
  if (steps > 1) line += fmt::format(" for {} steps, {} each", steps, duration_text(each));
  if (!step_work) return line + " (no rates, as a trip count is not a constant)\n";
  return line + fmt::format(", {:.2f} GFLOP/s, {:.2f} GB/s\n", step_work->flops / each * 1e-9,
                            step_work->bytes / each * 1e-9);
}

std::string profile_table(const std::vector<KernelFacts>& kernels,
                          std::vector<std::vector<double>> seconds) {
  if (kernels.empty()) return "";
  double total = 0;
  for (std::vector<double>& samples : seconds) {
    std::ranges::sort(samples);
    total += samples[samples.size() / 2];
  }
  std::string table = fmt::format("{:>10} {:>6} {:>8}  kernel\n", "time", "share", "GFLOP/s");
  // A pad's borders, and the copy after a thread loop, have the name of the kernel beside them.
  double time = 0;
  double flops = 0;
  for (size_t i = 0; i < kernels.size(); ++i) {
    time += seconds.at(i)[seconds[i].size() / 2];
    flops += kernels[i].flops;
    if (i + 1 < kernels.size() && kernels[i + 1].name == kernels[i].name) continue;
    table += fmt::format("{:>10} {:>5.1f}% {:>8.1f}  {}\n", duration_text(time), 100 * time / total,
                         flops / time * 1e-9, kernels[i].name);
    time = flops = 0;
  }
  return table;
}

}  // namespace uir
