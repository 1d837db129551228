#include "report.h"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "run/native/ticks.h"

namespace uir::tuner {
namespace {

constexpr double kLeastShareShown = 0.005;

std::string row(const Times& times, const Places& places, bool has_changed, std::string_view name) {
  const double before = times.before(places);
  const double ratio = times.ratio(places);
  return fmt::format("{:>10} {:>10} {:>8}  {}\n", duration_text(before),
                     has_changed ? duration_text(before * ratio) : "",
                     has_changed ? fmt::format("{:.2f}", 1 / ratio) : "", name);
}

}  // namespace

void clear_progress() {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\33[K");
}

void show(const Progress& progress) {
  const std::string state = fmt::format("{:4.0f} s, {} tried, speed-up {:.2f}", progress.seconds,
                                        progress.candidates, progress.speedup);
  clear_progress();
  if (!progress.news.empty()) fmt::print(stderr, "{}: {}\n", state, progress.news);
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{}", state);
}

std::string table_of(const Outcome& outcome) {
  const Times& times = outcome.times;
  std::string table = fmt::format("{:>10} {:>10} {:>8}  kernel\n", "before", "after", "speed-up");
  for (const Change& change : outcome.changes) {
    if (times.before(change.places) >= kLeastShareShown * times.before())
      table += row(times, change.places, !change.is_none(), name_of(change));
  }
  return table + row(times, {}, !std::ranges::all_of(outcome.changes, &Change::is_none),
                     "the whole program");
}

Entries commented(const Changes& changes, const Times* times) {
  Entries entries;
  for (const Change& change : changes) {
    const bool is_new = !change.is_none();
    for (Entry entry : is_new ? change.after : change.before) {
      if (is_new && times != nullptr) {
        const double before = times->before(change.places);
        entry.text.insert(0, fmt::format("# Found by measuring: {}, against {} before.\n",
                                         duration_text(before * times->ratio(change.places)),
                                         duration_text(before)));
      } else if (is_new) {
        entry.text.insert(0, "# Found by measuring.\n");
      }
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

}  // namespace uir::tuner
