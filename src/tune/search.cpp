#include "tune/search.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/error.h"
#include "lang/text/diagnostic.h"
#include "support/files.h"
#include "support/interrupts.h"
#include "tune/moves.h"

namespace uir::tuner {
namespace {

constexpr Length kHeat{1, 3, 0.15};
constexpr Length kRematch{2, 4, 0.3};
constexpr Length kFinal{4, 4, 0.6};
// A winner is at least this fast in half the rounds of its heat, and three quarters of its rematch.
constexpr double kWinningRatio = 0.99;
// A kernel with this share of the time is in every trial, and a lighter one in proportion.
constexpr double kHeavyShare = 0.05;
constexpr int kMostEmptyProposals = 300;

// Its tile would not fit in the registers, or its tails have multiplied.
bool is_plainly_bad(const Change& change, const tiler::Machine& machine) {
  int64_t widest = machine.registers * machine.lanes;
  int64_t size = widest;
  for (const Entry& entry : change.before) {
    widest = std::max(widest, entry.widest_tile);
    size += entry.unrolled_size;
  }
  return std::ranges::any_of(change.after, [&](const Entry& entry) {
    return entry.widest_tile > widest || entry.unrolled_size > 4 * size;
  });
}

Changes winners_among(Changes changes, const Times& times, double quantile) {
  std::erase_if(changes, [&](const Change& change) {
    return times.ratio(change.places, quantile) > kWinningRatio;
  });
  return changes;
}

Changes real_changes(const Entries& before, const Entries& after) {
  Changes changes = changes_between(before, after);
  std::erase_if(changes, std::mem_fn(&Change::is_none));
  return changes;
}

}  // namespace

Search::Search(const Subject& subject, const Track& track, const Entries& start, uint64_t seed,
               Listener listener)
    : subject_(subject),
      track_(track),
      listener_(std::move(listener)),
      random_(seed),
      start_(subject.build(start, 0)),
      best_(start_),
      latest_(track.race(start_, start_, {1, 1, 0}, 0)) {
  for (const Change& change : so_far()) tried_.insert(steps_of(change.before));
  waiting_.push_back(untried(subject.chosen_by(subject.machine())));
}

void Search::run(double seconds) {
  for (int empty = 0; clock_.seconds() < seconds && empty < kMostEmptyProposals;) {
    throw_if_interrupted();
    const Changes changes = propose();
    empty = changes.empty() ? empty + 1 : 0;
    if (changes.empty()) continue;
    try {
      try_out(changes);
    } catch (const FileError&) {
      throw;
    } catch (const std::runtime_error& error) {
      // Only the one that is at fault should lose its chance.
      const auto middle = changes.begin() + std::ssize(changes) / 2;
      if (changes.size() == 1) {
        tell(fmt::format("dropped a candidate for {}: {}", name_of(changes[0]), error.what()));
      } else {
        waiting_.emplace_back(changes.begin(), middle);
        waiting_.emplace_back(middle, changes.end());
      }
    }
  }
}

Changes Search::propose() {
  if (!waiting_.empty()) {
    Changes changes = std::move(waiting_.front());
    waiting_.pop_front();
    return changes;
  }
  try {
    Changes changes = random_.percent(30)
                          ? untried(subject_.chosen_by(varied(subject_.machine(), random_)))
                          : short_steps();
    std::erase_if(changes,
                  [&](const Change& change) { return is_plainly_bad(change, subject_.machine()); });
    return changes;
  } catch (const InternalError&) {
    return {};  // a chooser's steps need only be legal for the numbers that it was written for
  }
}

Changes Search::short_steps() {
  Entries entries = best_.entries;
  for (Entry& entry : entries) {
    if (!is_worth_a_try(entry.places)) continue;
    for (int tries = 0; tries < 10; ++tries) {
      const Entry moved{mutated(entry.schedule, random_)};
      if (tried_.contains(steps_of({moved}))) continue;
      entry.schedule = moved.schedule;
      entry.text = text_of(moved.schedule);
      break;
    }
  }
  for (;;) {
    const tiler::ScheduleFile file = as_file(entries);
    try {
      return untried(subject_.following(file));
    } catch (const InvalidProgram& error) {
      const size_t illegal = std::ranges::upper_bound(file.entries, error.errors.front().statement,
                                                      {}, &tiler::Schedule::line) -
                             file.entries.begin() - 1;
      if (entries[illegal].text == best_.entries[illegal].text) return {};
      tried_.insert(steps_of({entries[illegal]}));
      entries[illegal] = best_.entries[illegal];
    }
  }
}

Changes Search::untried(const Entries& entries) {
  Changes changes = real_changes(best_.entries, entries);
  std::erase_if(
      changes, [&](const Change& change) { return !tried_.insert(steps_of(change.after)).second; });
  return changes;
}

bool Search::is_worth_a_try(const Places& places) {
  const double share = latest_.before(places) / latest_.before();
  return static_cast<double>(random_.below(1000)) < 1000 * share / kHeavyShare;
}

void Search::try_out(const Changes& changes) {
  const double patience = 10 + 10 * std::max(best_.seconds_to_compile, start_.seconds_to_compile);
  Contender candidate = subject_.build(with_changes(best_.entries, changes), patience);
  latest_ = track_.race(best_, candidate, kHeat, latest_.before());
  candidates_ += std::ssize(changes);
  Changes winners = winners_among(real_changes(best_.entries, candidate.entries), latest_, 0.5);
  if (winners.empty()) return tell();
  latest_ = track_.race(best_, candidate, kRematch, latest_.before());
  winners = winners_among(std::move(winners), latest_, 0.75);
  if (winners.empty()) return tell();

  const Entries entries = with_changes(best_.entries, winners);
  best_ = steps_of(entries) == steps_of(candidate.entries) ? std::move(candidate)
                                                           : subject_.build(entries, patience);
  double rest = latest_.before();
  double now = 0;
  for (const Change& winner : winners) {
    rest -= latest_.before(winner.places);
    now += latest_.before(winner.places) * latest_.ratio(winner.places);
  }
  speedup_ *= latest_.before() / (std::max(rest, 0.0) + now);
  const Change& heaviest = *std::ranges::max_element(
      winners, {}, [&](const Change& winner) { return latest_.before(winner.places); });
  tell(fmt::format(
      "{} is {:.2f} times as fast{}", name_of(heaviest), 1 / latest_.ratio(heaviest.places),
      winners.size() == 1 ? "" : fmt::format(", and {} more gain", winners.size() - 1)));
}

void Search::tell(std::string news) const {
  listener_({clock_.seconds(), candidates_, speedup_, std::move(news)});
}

Outcome Search::finish() {
  tell("timing the whole program once more");
  const bool has_changed = !real_changes(start_.entries, best_.entries).empty();
  const double call_seconds = latest_.before() * speedup_;
  try {
    const Times times = track_.race(start_, best_, has_changed ? kFinal : kHeat, call_seconds);
    if (has_changed && times.ratio() >= 1) {
      best_ = start_;
      tell("the whole program was no faster in the end, so nothing is changed");
    }
    return {so_far(), times};
  } catch (const Disqualified& error) {
    best_ = start_;
    tell(fmt::format("the best so far failed in the end, so nothing is changed: {}", error.what()));
    return {so_far(), track_.race(start_, start_, kHeat, 0)};
  }
}

std::string name_of(const Change& change) {
  const Entries& entries = change.before.empty() ? change.after : change.before;
  size_t kernels = 0;
  for (const Entry& entry : entries) kernels += entry.schedule.kernel_count();
  const tiler::Schedule* first = &entries.front().schedule;
  while (first->fuse) first = &first->members.front();
  return fmt::format("%{}{}", printable(first->name),
                     kernels == 1 ? "" : fmt::format(" and {} more", kernels - 1));
}

}  // namespace uir::tuner
