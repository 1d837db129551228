// Schedules for a GPU, chosen and random. Reading a result back checks it against the digit rule.
#include <cstdlib>

#include <fmt/core.h>

#include "dev/emulator/emulator.h"
#include "loops/rangeify/rangeify.h"
#include "schedule/choose/gpu.h"
#include "schedule/runs.h"
#include "support/random.h"
#include "unit/schedule/kernels.h"

namespace uir::tiler {
namespace {

using testing::HasSubstr;

constexpr std::string_view kHeader = "# uir 1 dialect=classic week=9\n";

struct Result {
  std::string text;
  std::string explanation;
  std::string schedule;
};

Nest plain_loops(const std::string& source) {
  Nest nest = linearize(read_program(source));
  rangeify(nest);
  return nest;
}

Result for_gpu(const std::string& source, RenderOptions options) {
  options.target = kCudaTarget;
  const TiledNest tiling = rangeify_and_tile(plain_loops(source), options, EmitFrom::Nest);
  return {text_of(tiling.nest), explain(tiling.nest.program, tiling.tiled.decisions),
          print_schedules(tiling.tiled.schedules)};
}

RenderOptions following(const std::string& schedule) {
  return {.schedule = std::make_shared<ScheduleFile>(read_schedules(schedule, "given"))};
}

// Only the emulator can tell a missing barrier, or a register that should have been shared.
testing::AssertionResult cuda_agrees(const std::string& source, const std::string& tiled) {
  const Program program = read_program(source);
  const EmulatedKernel kernel(render(read_program(tiled), {}).code, program);
  return agree({program, program, {.trials = 2}, [&](const RunInputs& inputs) {
                  return kernel.run(inputs).buffers;
                }});
}

std::string product_of_bytes(int64_t rows, int64_t terms, int64_t columns) {
  return fmt::format(R"({0}
    %A = buffer {4} dtype=i8 slot=0
    %B = buffer {5} dtype=i8 slot=1
    %C = buffer {6} dtype=i32 slot=2
    %a = load %A
    %b = load %B
    %c = load %C
    %a32 = cast %a dtype=i32
    %b32 = cast %b dtype=i32
    %x = reshape %a32 shape=[{1} {2}]
    %y = reshape %b32 shape=[{2} {3}]
    %z = matmul %x %y
    %flat = reshape %z shape=[{6}]
    %more = add %c %flat
    %put = store %C %more
    %done = after %C %put
# uir end
)",
                     kHeader, rows, terms, columns, rows * terms, terms * columns, rows * columns);
}

class Gpu : public testing::TestWithParam<Case> {};

TEST_P(Gpu, KeepsEveryBit) {
  const std::string source = GetParam().source();
  for (const bool is_tiny : {false, true}) {
    const Result result = for_gpu(source, {.tiny_caches = is_tiny});
    EXPECT_TRUE(!is_tiny || result.text.find("axis=local") != std::string::npos);
    EXPECT_TRUE(same_meaning(source, result.text)) << result.schedule;
  }
}

TEST_P(Gpu, StaysCloseWithFastMath) {
  const std::string source = GetParam().source();
  EXPECT_TRUE(
      same_meaning(source, for_gpu(source, {.fast_math = true, .tiny_caches = true}).text, 1e-2));
}

TEST_P(Gpu, ItsSavedScheduleGivesTheSameLoops) {
  const std::string source = GetParam().source();
  const Result chosen = for_gpu(source, {});
  EXPECT_EQ(for_gpu(source, following(chosen.schedule)).text, chosen.text);
}

INSTANTIATE_TEST_SUITE_P(Choosers, Gpu, testing::ValuesIn(cases()),
                         [](const auto& test) { return test.param.name; });

TEST(GpuChooser, EachKindOfKernelGetsItsOwnSchedule) {
  const auto programs = std::to_array<Case>({
      {"", "through shared memory",
       [](Tensors& t) {
         return product(t, {67, 35}, {35, 71});
       }},
      {"", "a thread for each result",
       [](Tensors& t) {
         return transposed(t.input({67, 301}));
       }},
      {"", "is a fold by rows",
       [](Tensors& t) {
         return sum(t.input({70, 100}), {1});
       }},
      {"", "is a fold in parts",
       [](Tensors& t) {
         return reduce(t.input({3, 5001}), Op::Max, {1});
       }},
      {"", "is a fold in parts", [](Tensors& t) { return sum(t.input({70001}), {0}); }, DType::I32},
      {"", "are one launch",
       [](Tensors& t) {
         return softmax(t.input({5, 200}), -1);
       }},
  });
  for (const Case& program : programs) {
    const Result result = for_gpu(program.source(), {});
    EXPECT_THAT(result.explanation, HasSubstr(program.decision));
    EXPECT_TRUE(same_meaning(program.source(), result.text)) << result.schedule;
    EXPECT_TRUE(cuda_agrees(program.source(), result.text)) << result.schedule;
  }
}

TEST(GpuChooser, AProductOfBytesUsesMmaAtAnySize) {
  for (const Shape& size : {Shape{64, 64, 64}, {9, 5, 8}, {70, 81, 33}}) {
    const std::string source = product_of_bytes(size[0], size[1], size[2]);
    const Result result = for_gpu(source, {});
    EXPECT_EQ(count_of(result.text, "mma"), 1);
    EXPECT_TRUE(same_meaning(source, result.text)) << result.schedule;
    EXPECT_TRUE(cuda_agrees(source, result.text)) << result.schedule;
    EXPECT_EQ(for_gpu(source, following(result.schedule)).text, result.text);
  }
}

// Deals each dim out to some of the levels, in blocks of any size and with any tail.
Grid random_grid(const GpuKernel& gpu, Random& random) {
  Grid grid;
  Names host;
  const bool may_share_folds = random.percent(30);
  for (const Dim& dim : gpu.kernel.dims()) {
    const bool is_kept = std::ranges::count(gpu.kernel.kept, dim) != 0;
    std::vector<Names*> levels;
    for (Names* level : {&host, &grid.global, &grid.block, &grid.local, &grid.thread}) {
      const bool is_serial = level == &grid.block || level == &grid.thread;
      if ((is_kept || is_serial || may_share_folds) && random.percent(level == &host ? 8 : 45))
        levels.push_back(level);
    }
    if (levels.empty()) levels = {is_kept ? &grid.global : &grid.thread};
    int64_t size = 1;
    Shape sizes;
    while (sizes.size() + 1 < levels.size())
      sizes.insert(sizes.begin(), size *= random.between(1, 4));
    for (size_t n = 0; n < sizes.size(); ++n)
      levels[n]->push_back(grid.split(dim.name, sizes[n], std::array{"a", "b", "c", "d"}[n],
                                      random.one_of({Tail::Peel, Tail::Pad, Tail::Overlap})));
    levels.back()->push_back(dim.name);
  }
  for (NodeId input : inputs_of(gpu.around.graph, gpu.kernel)) {
    Names layout;
    for (const Dim& dim : gpu.kernel.dims()) {
      if (gpu.dependences.depends(input, dim) &&
          std::ranges::count(grid.local + grid.thread, dim.name) != 0)
        layout.insert(layout.begin() + random.between(0, std::ssize(layout)), dim.name);
    }
    if (!layout.empty() && random.percent(30)) grid.stage(gpu, {&input, 1}, layout);
  }
  if (!host.empty())
    grid.splits.push_back({Order{host + grid.global + grid.block + grid.local + grid.thread}});
  return grid;
}

std::vector<Schedule> random_schedules(const std::string& source, Random& random) {
  Nest nest = plain_loops(source);
  Graph& graph = nest.program.graph;
  Bounds bounds(graph);
  std::vector<Decision> decisions;
  const AccessCounts accesses = count_accesses(graph, nest.body);
  const Constants constants = find_constants(nest);
  const Surroundings around{.graph = graph, .bounds = bounds, .on_gpu = true};
  std::map<std::string, Schedule> by_id;
  for (const Part& part :
       find_kernels(graph, bounds, nest.body, {0, true, accesses, constants, decisions, true})) {
    for (size_t i = 0; i < part.run.size(); ++i) {
      const Kernel& kernel = part.run.kernels[i];
      const GpuKernel gpu{kernel, machine_for(kCudaTarget), around, Dependences(graph, kernel),
                          kernel.kept};
      for (int tries = 0; tries < 50 && !by_id.contains(part.run.id_of(i, 1)); ++tries) {
        if (auto schedule = random_grid(gpu, random).schedule(gpu, /*may_spool=*/true, ""))
          by_id[part.run.id_of(i, 1)] = {
              .steps = schedule->steps, .name = "k", .id = part.run.id_of(i, 1)};
      }
    }
  }
  std::vector<Schedule> schedules;
  schedules.reserve(by_id.size());
  for (const auto& [id, schedule] : by_id) schedules.push_back(schedule);
  return schedules;
}

TEST(RandomSchedules, KeepEveryBitOnAGpu) {
  const char* wanted = std::getenv("UIR_SCHEDULES");
  const int count = wanted == nullptr ? 250 : std::atoi(wanted);
  std::map<std::string, int> seen;
  for (int seed = 1; seed <= count; ++seed) {
    Random random(seed);
    const std::string source = small_program(seed);
    const std::string schedule = print_schedules(random_schedules(source, random));
    SCOPED_TRACE(fmt::format("seed {}\n{}\n{}", seed, schedule, source));
    const Result result = for_gpu(source, following(schedule));
    ASSERT_TRUE(same_meaning(source, result.text));
    ASSERT_TRUE(seed % 16 != 0 || cuda_agrees(source, result.text));
    for (const char* word : {"stage", "global", "local", "tail=overlap", "tail=pad", "_spool"})
      seen[word] += (schedule + result.text).find(word) == std::string::npos ? 0 : 1;
  }
  for (const auto& [word, times] : seen)
    EXPECT_GE(times * 20, count) << word << " was hardly tried";
}

}  // namespace
}  // namespace uir::tiler
