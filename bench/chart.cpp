// For each workload, a bar for each of three variants, and a line where the faster peer is.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "report.h"

namespace uir::bench {
namespace {

struct Series {
  std::string_view variant;
  std::string_view label;
  std::string_view color;
};
constexpr auto kSeries = std::to_array<Series>({
    {"O0", "plain loops (-O0)", "#999999"},
    {"exact", "exact (the default)", "#0072b2"},
    {"fast", "--fast-math", "#e69f00"},
});

constexpr int kWidth = 760;
constexpr int kLeft = 190;
constexpr int kPlotWidth = 530;
constexpr int kTop = 62;
constexpr int kBottom = 28;
constexpr int kBarHeight = 9;
constexpr int kRowHeight = 37;
constexpr double kGridStep = 0.5;
// A longer bar is cut here, so that it does not flatten the rest. Its label has the figure.
constexpr double kLongestBar = 2.5;

std::string text(double x, double y, std::string_view attributes, std::string_view words) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, words);
}

std::string bar(double x, double y, double width, std::string_view color) {
  return fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{}' fill='{}'/>\n", x, y,
                     width, kBarHeight, color);
}

double axis_end(std::span<const Result> results) {
  double end = 1;
  for (const Result& result : results) {
    for (const Series& series : kSeries) {
      end = std::max(end, speed_of(result, series.variant).value_or(0));
    }
  }
  return std::min(std::ceil(end / kGridStep) * kGridStep, kLongestBar);
}

std::string legend() {
  std::string svg = text(kLeft, 22, "font-size='14' font-weight='bold'",
                         "Speed relative to the faster of OpenBLAS and oneDNN, one thread");
  int x = kLeft;
  for (const Series& series : kSeries) {
    svg += bar(x, 37, 18, series.color) + text(x + 24, 46, "", series.label);
    x += 160;
  }
  return svg;
}

std::string grid(double end, int bottom) {
  std::string svg;
  for (int tick = 0; tick * kGridStep <= end; ++tick) {
    const double speed = tick * kGridStep;
    const double x = kLeft + speed / end * kPlotWidth;
    svg += fmt::format("<path d='M{:.1f} {}V{}' stroke='{}'/>\n", x, kTop - 4, bottom,
                       speed == 1 ? "#444444" : "#dddddd");
    svg += text(x, bottom + 16, "text-anchor='middle'",
                speed == 1 ? "1 = the peer" : fmt::format("{}", speed));
  }
  return svg;
}

std::string row(const Result& result, int y, double end) {
  std::string svg = text(kLeft - 8, y + 18, "text-anchor='end'", result.workload.name);
  for (const Series& series : kSeries) {
    if (const std::optional<double> speed = speed_of(result, series.variant)) {
      const double width = std::min(*speed / end, 1.0) * kPlotWidth;
      svg += bar(kLeft, y, width, series.color);
      svg += text(kLeft + width + 4, y + 8, "font-size='9'", fmt::format("{:.2f}", *speed));
    }
    y += kBarHeight + 1;
  }
  return svg;
}

}  // namespace

std::string chart(std::span<const Result> results) {
  const int bottom = kTop + kRowHeight * static_cast<int>(results.size());
  const double end = axis_end(results);
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' fill='#222222'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n",
      kWidth, bottom + kBottom);
  svg += legend() + grid(end, bottom);
  for (int i = 0; i < std::ssize(results); ++i) svg += row(results[i], kTop + i * kRowHeight, end);
  return svg + "</svg>\n";
}

}  // namespace uir::bench
