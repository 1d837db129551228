#include <gmock/gmock.h>

#include "lang/text/diagnostic.h"
#include "tune/moves.h"
#include "tune/race.h"
#include "unit/schedule/kernels.h"

namespace uir::tuner {
namespace {

using testing::ElementsAre;

Entry entry(const std::string& id, Places places, int64_t size = 1) {
  const tiler::Schedule schedule{.steps = {{tiler::Split{"i", size, "a", "b"}}}, .id = id};
  return {schedule, text_of(schedule), std::move(places)};
}

TEST(Changes, JoinEntriesThatFuseOtherKernelsOrShareALoop) {
  const Entries before{entry("a", {1, 7}), entry("b", {2}), entry("c", {3}), entry("d", {4}),
                       entry("e", {4})};
  const Entries after{entry("a", {1, 7}), entry("bc", {2, 3}), entry("d", {4}), entry("e", {4}, 2)};
  const Changes changes = changes_between(before, after);
  ASSERT_EQ(changes.size(), 3);
  EXPECT_TRUE(changes[0].is_none());
  EXPECT_THAT(changes[1].places, ElementsAre(2, 3));
  EXPECT_FALSE(changes[2].is_none());
  EXPECT_EQ(steps_of(with_changes(before, {changes[1]})),
            steps_of({before[0], after[1], before[3], before[4]}));
  EXPECT_EQ(steps_of(with_changes(before, changes)), steps_of(after));
}

TEST(Times, CompareWithinARoundSoThatASlowSpellCancels) {
  const auto round = [](double slowness, double second) {
    return Times::Round{{{{1, slowness}, {2, slowness}}, {{1, slowness * second}, {2, slowness}}}};
  };
  const Times times({round(1, 0.5), round(9, 0.5), round(3, 0.5), round(1, 4), round(2, 2)});
  EXPECT_NEAR(times.ratio({1}), 0.5, 1e-9);
  EXPECT_NEAR(times.ratio({1}, 0.75), 2, 1e-9);
  EXPECT_NEAR(times.ratio(), 0.75, 1e-9);
  EXPECT_NEAR(times.before({2}), 2, 1e-9);
}

TEST(Moves, AreRefusedOrKeepEveryBit) {
  int legal = 0;
  for (int seed = 1; seed <= 120; ++seed) {
    Random random(seed);
    const std::string source = small_program(seed);
    RenderOptions options{
        .target = "sse2", .threads = seed % 3 == 0, .min_work = 0, .max_bytes = 0};
    const Subject subject(read_program(source), {.render = options});
    Entries entries = subject.chosen_by(varied(tiler::with_tiny_caches(subject.machine()), random));
    for (Entry& one : entries) one.text = text_of(mutated(one.schedule, random));
    options.schedule = std::make_shared<tiler::ScheduleFile>(as_file(entries));
    SCOPED_TRACE(options.schedule->source->text + source);
    try {
      const TiledNest tiling =
          rangeify_and_tile(linearize(read_program(source)), options, EmitFrom::Nest);
      ASSERT_TRUE(same_meaning(source, uir::text_of(tiling.nest)));
      ++legal;
    } catch (const InvalidProgram&) {
      continue;
    }
  }
  EXPECT_GT(legal, 60);
}

}  // namespace
}  // namespace uir::tuner
