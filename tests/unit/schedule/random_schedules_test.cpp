// Any legal schedule gives the same bits. Steps are drawn at random and kept if `lower` takes them,
// for the copies and merges that they make too. The result goes through its text form, and the
// interpreter judges what comes out. UIR_SCHEDULES sets how many are tried: see `make soak`.
#include <cstdlib>
#include <map>

#include <fmt/core.h>

#include "dev/gen/generate.h"
#include "loops/rangeify/rangeify.h"
#include "schedule/lower/lower.h"
#include "schedule/rows.h"
#include "schedule/runs.h"
#include "support/random.h"
#include "unit/schedule/kernels.h"

namespace uir::tiler {
namespace {

class RandomChooser {
 public:
  explicit RandomChooser(uint64_t seed) : random_(seed) {}

  std::vector<Schedule> choose(Kernels kernels, const Surroundings& around, size_t most_fused) {
    std::vector<Schedule> schedules;
    for (size_t first = 0; first < kernels.size(); first += schedules.back().kernel_count()) {
      const auto count = static_cast<size_t>(
          between(1, static_cast<int64_t>(std::min(most_fused, kernels.size() - first))));
      const std::optional<Rows> rows =
          find_rows(around.graph, around.bounds, kernels.subspan(first, count));
      if (count == 1 || !rows) {
        schedules.push_back({.steps = steps_for(kernels[first], around), .name = "k"});
      } else {
        const Axis axis = one_in(4) && !around.in_thread ? Axis::Thread : Axis::Loop;
        const Tail tail = axis == Axis::Loop && one_in(3) ? Tail::Overlap : Tail::Peel;
        schedules.push_back({.fuse = Fuse{count, between(1, rows->count), tail, axis}});
      }
    }
    return schedules;
  }

  // A copy's copy is rare, so that the loops stay few.
  int depth = 0;

 private:
  int64_t between(int64_t least, int64_t most) { return random_.between(least, most); }
  bool one_in(int64_t n) { return between(1, n) == 1; }
  template <typename Items>
  auto any_of(const Items& items) {
    return items[between(0, std::ssize(items) - 1)];
  }

  Steps steps_for(const Kernel& kernel, const Surroundings& around) {
    Steps steps;
    if (kernel.dims().empty()) return steps;
    const auto attempt = [&](const auto& draw) {
      Steps longer = steps;
      longer.push_back({draw(plan_loops(kernel, steps, around))});
      if (is_legal(kernel, longer, around)) steps = std::move(longer);
    };
    const int64_t effort = ++depth > 3 ? 1 : 3;
    for (int64_t n = between(0, effort); n > 0; --n)
      attempt([&](const LoopPlan& plan) { return split(plan); });
    for (int64_t n = between(0, 3 * effort); n > 0; --n)
      attempt([&](const LoopPlan& plan) { return order(plan); });
    for (int64_t n = between(0, effort); n > 0; --n)
      attempt([&](const LoopPlan& plan) { return bind(plan); });
    const auto inputs = std::ssize(inputs_of(around.graph, kernel));
    for (int64_t n = inputs == 0 || depth > 5 ? 0 : between(0, 2 * effort); n > 0; --n)
      attempt([&](const LoopPlan& plan) { return stage(plan, inputs); });
    if (depth < 5) attempt([&](const LoopPlan& plan) { return Parts{any_of(plan.loops).name}; });

    // Tails come last, since what they allow depends on all the rest.
    for (size_t i = 0; i < steps.size(); ++i) {
      Steps changed = steps;
      if (auto* step = std::get_if<Split>(&changed[i].action)) {
        for (const Tail tail : {Tail::Overlap, Tail::Pad}) {
          step->tail = tail;
          if (!one_in(tail == Tail::Pad ? 5 : 2) && is_legal(kernel, changed, around))
            steps = changed;
        }
      }
    }
    return steps;
  }

  Split split(const LoopPlan& plan) {
    const Loop loop = any_of(plan.loops);
    const int64_t size = one_in(2) ? any_of(std::array{2, 4, 8})
                                   : between(1, std::min<int64_t>(loop.most_trips() + 1, 20));
    return {loop.name, size, fmt::format("o{}", ++names_), loop.name};
  }

  Order order(const LoopPlan& plan) { return {{any_of(plan.loops).name, any_of(plan.loops).name}}; }

  Bind bind(const LoopPlan& plan) {
    if (one_in(4)) return {{plan.loops.front().name}, Axis::Thread};
    return {{one_in(2) ? plan.loops.back().name : any_of(plan.loops).name}, Axis::Upcast};
  }

  Stage stage(const LoopPlan& plan, int64_t inputs) {
    const auto before = static_cast<size_t>(one_in(3) ? 0 : between(0, std::ssize(plan.loops) - 1));
    Stage step{.at = before == 0 ? "" : plan.loops[before - 1].name};
    for (int64_t n = between(1, 2); n > 0; --n)
      step.inputs.push_back(fmt::format("${}", between(1, inputs)));
    for (size_t dim = 0; dim < plan.dims.size(); ++dim) {
      if (one_in(5)) continue;
      bool lists_outer_loops = true;
      for (size_t i = plan.next_loop(dim, before); i != kNoLoop; i = plan.next_loop(dim, i + 1)) {
        lists_outer_loops &= one_in(2);
        if (lists_outer_loops || plan.is_last_of_dim(i))
          step.layout.insert(step.layout.begin() + between(0, std::ssize(step.layout)),
                             plan.loops[i].name);
      }
    }
    if (step.layout.empty()) step.layout = {plan.loops.back().name};
    return step;
  }

  Random random_;
  int names_ = 0;
};

// These have loops written by hand, and the near misses of kernels.
std::string generated_program(uint64_t seed) {
  const Header header{.dialect = seed % 4 == 1 ? Dialect::Classic : Dialect::Cmu10411};
  return print_program(read_program(to_text(generate({seed, header, TestKind::Render})), header));
}

void name_members(Schedule& schedule) {
  schedule.name = "k";
  for (Schedule& member : schedule.members) name_members(member);
}

Nest plain_loops(const std::string& source) {
  Nest nest = linearize(read_program(source));
  rangeify(nest);
  return nest;
}

// Lowers a copy of the program, only to have the holes in its schedules filled.
std::vector<Schedule> draw_schedules(const std::string& source, uint64_t seed) {
  Nest nest = plain_loops(source);
  if (has_varying_trips(nest)) return {};
  Graph& graph = nest.program.graph;
  Builder builder(nest);
  Bounds bounds(graph);
  std::vector<Decision> decisions;
  const AccessCounts accesses = count_accesses(graph, nest.body);
  RandomChooser chooser(seed);
  const Choose choose = [&](Kernels kernels, const Surroundings& around) {
    return chooser.choose(kernels, around, std::max<size_t>(kernels.size() - 1, 1));
  };
  std::map<std::string, Schedule> by_id;
  const Constants constants = find_constants(nest);
  ConstantCopies copies;
  for (const Part& part :
       find_kernels(graph, bounds, nest.body, {0, true, accesses, constants, decisions})) {
    size_t first = 0;
    int64_t bodies_left = 200;
    const Site site{.builder = builder,
                    .bounds = bounds,
                    .choose = choose,
                    .bodies_left = bodies_left,
                    .constant_copies = copies};
    for (Schedule& schedule : chooser.choose(part.run.kernels, site.surroundings(), 5)) {
      const Kernels kernels = Kernels(part.run.kernels).subspan(first, schedule.kernel_count());
      chooser.depth = 0;
      lower(site, kernels, schedule, {});
      name_members(schedule);
      schedule.id = part.run.id_of(first, kernels.size());
      by_id.emplace(schedule.id, schedule);
      first += kernels.size();
    }
  }
  std::vector<Schedule> schedules;
  schedules.reserve(by_id.size());
  for (const auto& [id, schedule] : by_id) schedules.push_back(schedule);
  return schedules;
}

TEST(RandomSchedules, KeepEveryBit) {
  const char* wanted = std::getenv("UIR_SCHEDULES");
  const int count = wanted == nullptr ? 250 : std::atoi(wanted);
  std::map<std::string, int> seen;
  int tested = 0;
  for (uint64_t seed = 1; tested < count; ++seed) {
    const std::string source = seed % 2 == 0 ? small_program(seed) : generated_program(seed);
    std::string text;
    try {
      const std::vector<Schedule> schedules = draw_schedules(source, seed);
      if (schedules.empty()) continue;
      text = print_schedules(schedules);
    } catch (const IllegalStep&) {
      continue;  // a `fuse`, or a step that a tail does not allow
    }
    if (text.find("\n" + std::string(2 * 6, ' ')) != std::string::npos)
      continue;  // too deep for a file
    SCOPED_TRACE(fmt::format("seed {}\n{}\n{}", seed, text, source));
    const RenderOptions options{
        .target = "sse2",
        .min_work = INT64_MAX,
        .max_bytes = 0,
        .schedule = std::make_shared<ScheduleFile>(read_schedules(text, "random"))};
    std::string tiled;
    try {
      tiled = text_of(rangeify_and_tile(plain_loops(source), options, EmitFrom::Nest).nest);
    } catch (const InvalidProgram& error) {
      ASSERT_THAT(error.what(), testing::AnyOf(testing::HasSubstr("never used"),
                                               testing::HasSubstr("no kernel")));
      continue;  // equal kernels were drawn different entries
    }
    ASSERT_TRUE(same_meaning(source, tiled));
    if (++tested % 40 == 0) {
      ASSERT_TRUE(c_agrees(source, render(read_program(tiled), options).code));
    }
    for (const char* word :
         {"fuse", "stage", "parts", "thread", "upcast", "tail=overlap", "tail=pad"})
      seen[word] += text.find(word) == std::string::npos ? 0 : 1;
  }
  for (const auto& [word, times] : seen)
    EXPECT_GE(times * 60, count) << word << " was hardly tried";
}

}  // namespace
}  // namespace uir::tiler
