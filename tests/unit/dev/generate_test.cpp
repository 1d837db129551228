#include "dev/gen/generate.h"

#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dev/draft/cuda_test.h"
#include "lang/check/check.h"
#include "lang/check/test_file.h"
#include "lang/placement/placement.h"
#include "lang/text/words.h"
#include "lang/types/open_ranges.h"

namespace uir {
namespace {

using testing::IsSupersetOf;
using Sightings = std::set<std::string>;

void note_load(const Graph& graph, const Placement& placement, NodeId id, Sightings& seen) {
  OpenRanges open(graph);
  const NodeId store = placement.store_into(placement.version_of(id));
  if (!open.is_outside(id) || store == kNoNode || placement.loop_of(store) == kNoNode) return;
  seen.insert(placement.loop_of(id) == kNoNode ? "pinned load" : "sunk load");
}

void note_loop(const Graph& graph, const Placement& placement, NodeId end, Sightings& seen) {
  OpenRanges open(graph);
  const NodeId range = graph[end].operands.back();
  const std::optional<int64_t> trips = graph.integer_value(graph[range].operands[0]);
  seen.insert(!trips        ? "computed trips"
              : *trips < 0  ? "negative trips"
              : *trips == 0 ? "no trips"
                            : "trips");
  seen.emplace(spelling(graph[range].axis()));
  for (const NodeId effect : graph[end].operands) {
    if (open.has(effect, range)) continue;
    seen.insert(placement.encloses(range, placement.loop_of(effect)) ? "inherited loop"
                                                                     : "hoisted effect");
  }
}

void note_placement(const Program& program, Sightings& seen) {
  const Graph& graph = program.graph;
  const Placement placement(graph, program.header.dialect);
  if (placement.has_forks()) seen.insert("fork");
  std::set<NodeId> with_after;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!placement.is_live(id)) continue;
    const Op op = graph[id].op;
    if (op == Op::Load) note_load(graph, placement, id, seen);
    if (op == Op::End) note_loop(graph, placement, id, seen);
    if (op == Op::After) with_after.insert(placement.storage_of(id));
    if (op != Op::Store) continue;
    const NodeId storage = placement.storage_of(id);
    if (!with_after.contains(storage)) seen.insert("side store");
    if (graph[storage].op == Op::Alloc &&
        placement.around(placement.loop_of(id), owns_allocs) != kNoNode) {
      seen.insert(placement.private_to(storage) == kNoNode ? "shared alloc" : "private alloc");
    }
  }
}

Sightings survey(const Header& header, uint64_t seeds) {
  Sightings seen;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const Draft draft = generate({.seed = seed, .header = header});
    for (const Line& line : draft.lines) {
      seen.emplace(spelling(line.op));
      for_each_word(line.words, [&](const Word& word) { seen.insert(word.text); });
    }
    note_placement(checked(draft).value(), seen);
  }
  return seen;
}

TEST(Generate, ReachesEveryOpEdgeValueAndPlacementRule) {
  for (const Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    Sightings wanted{"nan",         "inf",        "-inf",           "-0.0",
                     "1e-45",       "2147483647", "-2147483648",    "sunk load",
                     "pinned load", "no trips",   "negative trips", "computed trips",
                     "thread",      "upcast",     "private alloc",  "shared alloc",
                     "side store"};
    wanted.insert(dialect == Dialect::Classic ? "hoisted effect" : "inherited loop");
    if (dialect == Dialect::Classic) wanted.insert("fork");
    for (const OpInfo& op : all_ops()) {
      if (!op.spelling.empty() && op.op != Op::Mma) wanted.emplace(op.spelling);
    }
    const Sightings seen = survey({dialect}, 500);
    for (const std::string& one : wanted) EXPECT_TRUE(seen.contains(one)) << one;
  }
}

TEST(Generate, UsesNoOpOfALaterWeek) {
  const std::vector<std::vector<std::string>> new_in_week{
      {"buffer", "alloc", "load", "store"},
      {"range", "end"},
      {"expand", "reduce", "stage"},
      {"reshape", "permute", "pad"},
      {"bitcast", "exp2", "sub", "matmul", "gradient", "cmpeq"},
      {"thread", "upcast"}};
  for (int week = 1; week < kDefaultWeek; ++week) {
    const Sightings seen = survey({Dialect::Classic, week}, 150);
    EXPECT_THAT(seen,
                IsSupersetOf(week == 1 ? std::vector<std::string>{"call"} : new_in_week[week - 2]));
    for (int later = week + 1; later <= kDefaultWeek; ++later) {
      for (const std::string& op : new_in_week[later - 2]) {
        EXPECT_FALSE(seen.contains(op)) << op << " in week " << week;
      }
    }
  }
}

TEST(Generate, AddsTheGpuFeaturesWeekByWeek) {
  const std::vector<std::vector<std::string>> new_in_week{
      {"global", "local"}, {"warp", "i8", "mma"}, {"device"}};
  for (const Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    for (int week = kDefaultWeek; week <= kLastWeek; ++week) {
      const Sightings seen = survey({dialect, week}, 30);
      for (int first = kDefaultWeek + 1; first <= kLastWeek; ++first) {
        for (const std::string& word : new_in_week[first - kDefaultWeek - 1])
          EXPECT_EQ(seen.contains(word), week >= first) << word << " in week " << week;
      }
    }
  }
}

TEST(Generate, WritesCudaTestsInKernelFormUnlessTheyBreakARule) {
  for (const Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    std::set<std::string_view> broken;
    for (uint64_t seed = 0; seed < 30; ++seed) {
      const Header header{dialect, kLastWeek};
      EXPECT_EQ(
          why_not_kernel_form(checked(generate({seed, header, TestKind::RenderCuda})).value()), "");
      const Draft spoiled = generate({seed, header, TestKind::RenderCuda, true});
      EXPECT_EQ(spoiled.opening, "# cuda: invalid\n");
      try {
        EXPECT_NE(why_not_kernel_form(read_program(to_text(spoiled), header)), "");
        broken.insert(rule::kKernelForm);
      } catch (const InvalidProgram& error) {
        broken.insert(error.errors.front().rule);
      }
    }
    EXPECT_THAT(broken, IsSupersetOf({rule::kGpuAxes, rule::kDigitRule, rule::kMma, rule::kThreads,
                                      rule::kKernelForm}));
  }
}

TEST(Generate, KeepsToThe10411RulesForTestFiles) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Header header{Dialect::Cmu10411, seed % 2 == 0 ? 1 : kDefaultWeek};
    const std::string text = to_text(generate({seed, header, TestKind::Run}));
    EXPECT_NO_THROW(
        read_test_file({.bytes = text, .dialect = header.dialect, .week = header.week}));
  }
}

TEST(Generate, SpoilsAProgramOnRequest) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    EXPECT_FALSE(checked(generate({.seed = seed, .invalid = true}))) << seed;
  }
}

}  // namespace
}  // namespace uir
