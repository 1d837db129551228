#include <array>

#include <fmt/core.h>

#include "report.h"

namespace uir::bench {
namespace {

constexpr double kGccTarget = 0.8;

struct Column {
  std::string_view title;
  size_t width;
};
constexpr auto kColumns = std::to_array<Column>({
    {"workload", 23},
    {"faster peer", 19},
    {"-O0", 5},
    {"exact", 13},
    {"--fast-math", 13},
    {"vs -O0", 6},
    {"gcc", 13},
    {"threads", 7},
    {"C bytes", 13},
});
using Cells = std::array<std::string, kColumns.size()>;

std::string line_of(const Cells& cells) {
  std::string line = "|";
  for (size_t i = 0; i < cells.size(); ++i) {
    line += fmt::format(" {:{}} |", cells[i], kColumns[i].width);
  }
  return line + "\n";
}

// How many times as fast as `base` the variant is.
std::optional<double> gain(const Result& result, std::string_view variant, std::string_view base) {
  if (!result.variants.contains(variant) || !result.variants.contains(base)) return std::nullopt;
  return result.variants.at(base).seconds / result.variants.at(variant).seconds;
}

std::string figure(std::optional<double> value, int decimals, double target = 0) {
  if (!value) return "-";
  return fmt::format("{:.{}f}{}", *value, decimals, *value < target ? "†" : "");
}

std::string against_target(const Result& result, std::string_view variant, double target) {
  return fmt::format("{} ({:.2f})", figure(speed_of(result, variant), 2, target), target);
}

std::string code_bytes(const Result& result, std::string_view variant) {
  const auto timing = result.variants.find(variant);
  return timing == result.variants.end() ? "-" : std::to_string(timing->second.code_bytes);
}

}  // namespace

std::optional<double> speed_of(const Result& result, std::string_view variant) {
  if (result.peer.empty() || !result.variants.contains(variant)) return std::nullopt;
  return result.peer_seconds / result.variants.at(variant).seconds;
}

std::string table_heading() {
  Cells titles;
  Cells rules;
  for (size_t i = 0; i < kColumns.size(); ++i) {
    titles[i] = kColumns[i].title;
    rules[i].assign(kColumns[i].width, '-');
  }
  return line_of(titles) + line_of(rules);
}

std::string table_row(const Result& result) {
  return line_of({
      result.workload.name,
      fmt::format("{} {:.3g} ms", result.peer, result.peer_seconds * 1e3),
      figure(speed_of(result, "O0"), 3),
      against_target(result, "exact", result.workload.exact_target),
      against_target(result, "fast", result.workload.fast_math_target),
      figure(gain(result, "exact", "O0"), 1),
      figure(gain(result, "exact-gcc", "exact"), 2, kGccTarget) + ", " +
          figure(gain(result, "fast-gcc", "fast"), 2, kGccTarget),
      figure(gain(result, "threads", "exact"), 2),
      code_bytes(result, "exact") + ", " + code_bytes(result, "fast"),
  });
}

std::string table_legend() {
  return fmt::format(
      "`-O0`, exact and `--fast-math` are speeds relative to the faster peer, on one thread and "
      "built by clang,\nwith the target in brackets. \"vs -O0\" is exact over `-O0`, \"gcc\" is "
      "gcc "
      "over clang (target {}), and \"threads\"\nis `--threads` over exact. A pair is exact, then "
      "`--fast-math`. † marks a figure below its target.\n",
      kGccTarget);
}

}  // namespace uir::bench
