// The results as a Markdown table, which also reads well on a terminal, and as an SVG chart.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "measure.h"

namespace uir::bench {

// The variant's speed relative to the faster peer's, if both were measured.
std::optional<double> speed_of(const Result& result, std::string_view variant);

std::string table_heading();
std::string table_row(const Result& result);
std::string table_legend();

std::string chart(std::span<const Result> results);

}  // namespace uir::bench
