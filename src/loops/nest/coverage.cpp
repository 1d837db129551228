// What a write covers is a run of elements, repeated at some strides. Runs grow as loops close
// around them, and join where they touch, so a tiled fill with its edges adds up to one run.
#include "loops/nest/coverage.h"

#include <algorithm>
#include <optional>

#include "loops/nest/accesses.h"
#include "loops/nest/linear.h"
#include "loops/nest/overlap.h"

namespace uir {
namespace {

// Keeps the joining of runs from going quadratic.
constexpr size_t kMostRuns = 64;

struct Run {
  Linear start;
  int64_t length;
  std::vector<std::pair<int64_t, int64_t>> repeats;  // stride and count, in order
};
using Runs = std::vector<Run>;

void absorb_repeats(Run& run) {
  std::ranges::sort(run.repeats);
  while (!run.repeats.empty() && run.repeats.front().first <= run.length) {
    run.length += run.repeats.front().first * (run.repeats.front().second - 1);
    run.repeats.erase(run.repeats.begin());
  }
}

void add(Runs& runs, Run run) {
  absorb_repeats(run);
  const int64_t begin = run.start.constant;
  const auto touching = std::ranges::find_if(runs, [&](const Run& other) {
    return other.start.terms == run.start.terms && other.repeats == run.repeats &&
           other.start.constant <= begin + run.length &&
           begin <= other.start.constant + other.length;
  });
  if (touching == runs.end()) {
    if (runs.size() < kMostRuns) runs.push_back(std::move(run));
    return;
  }
  const int64_t end = std::max(begin + run.length, touching->start.constant + touching->length);
  run.start.constant = std::min(begin, touching->start.constant);
  run.length = end - run.start.constant;
  runs.erase(touching);
  add(runs, std::move(run));
}

void add_repeated(Runs& runs, Run run, int64_t stride, int64_t count) {
  run.start.constant += std::min<int64_t>(stride * (count - 1), 0);
  run.repeats.emplace_back(std::abs(stride), count);
  add(runs, std::move(run));
}

// Adds a run for each trip of a loop. Of overlapping blocks, all but the first are evenly spaced.
void add_trips(const Graph& graph, Runs& runs, Run run, NodeId loop, int64_t trips) {
  const int64_t stride = run.start.scale_of(loop);
  run.start = run.start.without(loop);
  for (const Linear::Term term : run.start.terms) {
    const std::optional<Overlap> overlap = overlap_at(graph, term.atom);
    if (!overlap || overlap->counter != loop) continue;
    run.start = run.start.without(term.atom);
    add(runs, run);
    run.start.constant += stride + term.scale * (overlap->size - overlap->slack);
    add_repeated(runs, std::move(run), stride + term.scale * overlap->size, trips - 1);
    return;
  }
  add_repeated(runs, std::move(run), stride, trips);
}

// Adds what the statement is sure to write. False if it reads the storage.
bool add_written(const Graph& graph, const Statement& statement, NodeId storage, Runs& runs) {
  const Node& node = graph[statement.node];
  if (node.op != Op::Range) {
    if (storage_of(node) != storage) return true;
    if (node.op == Op::Write)
      add(runs, {linear_form(graph, offset_of(node)), width_of(graph, node)});
    return node.op == Op::Write;
  }
  Runs per_trip;
  for (const Statement& inner : statement.body) {
    if (!add_written(graph, inner, storage, per_trip)) return false;
  }
  const int64_t trips = graph.integer_value(node.operands[0]).value_or(0);
  if (trips < 1) return true;
  for (Run& run : per_trip) add_trips(graph, runs, std::move(run), statement.node, trips);
  return true;
}

}  // namespace

bool fills_before_reading(const Graph& graph, std::span<const Statement* const> statements,
                          NodeId storage) {
  Runs runs;
  for (const Statement* statement : statements) {
    if (!add_written(graph, *statement, storage, runs)) return false;
    const auto is_whole = [&](const Run& run) {
      return run.start == Linear::of(0) && run.length >= graph[storage].size();
    };
    if (std::ranges::any_of(runs, is_whole)) return true;
  }
  return false;
}

}  // namespace uir
