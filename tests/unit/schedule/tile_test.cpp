// Each transformation, at sizes that leave edges, as .uir and as C, on every target.
#include <array>
#include <cmath>
#include <random>
#include <regex>

#include <fmt/core.h>

#include "driver/size_limit.h"
#include "loops/rangeify/rangeify.h"
#include "unit/schedule/kernels.h"

namespace uir {
namespace {

using testing::HasSubstr;
using testing::Not;

TileOptions tiny(std::string_view target) {
  return {.machine = tiler::with_tiny_caches(tiler::machine_for(target)), .min_work = 0};
}

TileOptions shipping(std::string_view target) { return {.machine = tiler::machine_for(target)}; }

struct Result {
  std::string text;
  std::string explanation;
  std::string schedule;
};

Result tiled(const std::string& source, const TileOptions& options) {
  Nest nest = linearize(read_program(source));
  rangeify(nest);
  const Tiled done = tile(nest, options);
  return {text_of(nest), explain(nest.program, done.decisions),
          tiler::print_schedules(done.schedules)};
}

// GNU C vectors of any width build for any CPU. So where this CPU lacks a target's instructions,
// its vector body still runs without them.
std::string c_of(const std::string& loops, std::string_view name) {
  Target target = target_named(name);
  if (target.lanes > target_named("native").lanes) target = {"wide", target.lanes};
  return emit_c(linearize(read_program(loops)), {.target = target}).code;
}

std::string c_of(const std::string& source, const TileOptions& options) {
  return c_of(tiled(source, options).text, options.machine.target);
}

class Tile : public testing::TestWithParam<Case> {};

TEST_P(Tile, KeepsEveryBitOnEveryTarget) {
  const std::string source = GetParam().source();
  for (const Target& target : cpu_targets()) {
    const Result result = tiled(source, tiny(target.name));
    EXPECT_THAT(result.explanation, HasSubstr(GetParam().decision)) << target.name;
    EXPECT_THAT(result.text, HasSubstr("axis=upcast"));
    EXPECT_THAT(result.text, Not(HasSubstr("axis=thread")));
    EXPECT_TRUE(same_meaning(source, result.text)) << target.name;
  }
}

TEST_P(Tile, KeepsEveryBitOnThreads) {
  TileOptions options = tiny("avx2");
  options.threads = true;
  const std::string source = GetParam().source();
  EXPECT_TRUE(same_meaning(source, tiled(source, options).text));
}

TEST_P(Tile, FewerTailsKeepEveryBit) {
  const std::string source = GetParam().source();
  for (const bool threads : {false, true}) {
    TileOptions options = tiny("sse2");
    options.machine = tiler::with_fewer_tails(options.machine);
    options.threads = threads;
    const std::string text = tiled(source, options).text;
    EXPECT_TRUE(same_meaning(source, text)) << threads;
    EXPECT_TRUE(c_agrees(source, c_of(text, "sse2"))) << threads;
  }
}

TEST_P(Tile, StaysCloseWithFastMath) {
  TileOptions options = tiny("avx2");
  options.fast_math = true;
  const std::string source = GetParam().source();
  EXPECT_TRUE(same_meaning(source, tiled(source, options).text, 1e-2));
}

TEST_P(Tile, TheCKeepsEveryBit) {
  const std::string source = GetParam().source();
  for (const char* name : {"avx512", "avx2", "sse2", "generic"}) {
    EXPECT_TRUE(c_agrees(source, c_of(source, tiny(name)))) << name;
  }
}

TEST_P(Tile, ItsSavedScheduleGivesTheSameLoops) {
  const std::string source = GetParam().source();
  TileOptions options = tiny("avx2");
  options.threads = true;
  const Result chosen = tiled(source, options);
  TileOptions replay = shipping("avx512");
  replay.min_work = 0;
  replay.given =
      std::make_shared<tiler::ScheduleFile>(tiler::read_schedules(chosen.schedule, "saved"));
  EXPECT_EQ(tiled(source, replay).text, chosen.text);
}

INSTANTIATE_TEST_SUITE_P(Choosers, Tile, testing::ValuesIn(cases()),
                         [](const auto& test) { return test.param.name; });

// These are too large to interpret, so the C of the plain loops is the judge.
TEST(Tiling, TheBlocksThatShipKeepEveryBit) {
  const auto programs = std::to_array<std::pair<const char*, std::function<Value(Tensors&)>>>({
      {"with the fold in blocks", [](Tensors& t) { return product(t, {2100, 2051}, {2051, 19}); }},
      {"columns packed", [](Tensors& t) { return product(t, {37, 700}, {700, 333}); }},
      {"row operand staged", [](Tensors& t) {
         const Value a = transposed(t.input({900, 41}));
         return matmul(a, t.input({900, 261}));
       }},
      {"is transposed", [](Tensors& t) { return transposed(t.input({531, 277})); }},
      {"columns at a time", [](Tensors& t) { return sum(t.input({70, 2500}), {0}); }},
      {"kernels are fused", [](Tensors& t) {
         const Value weights = softmax(product(t, {300, 24}, {24, 523}), -1);
         return matmul(weights, t.input({523, 24}));
       }},
  });
  for (const auto& [decision, result] : programs) {
    Tensors t;
    const std::string source = t.output(result(t));
    const Program program = read_program(source);
    RunInputs inputs;
    for (size_t i = 0; i < program.buffers.size(); ++i) {
      std::vector<float> values(program.graph[program.buffers[i]].size());
      std::mt19937 random(i);
      for (float& value : values) value = static_cast<float>(random() % 2001) / 997 - 1;
      inputs.buffers[i] = Tensor::of(values).bits;
    }
    const auto buffers_after = [&](const std::string& code) {
      return final_buffers(LoadedKernel(code, program.buffers.size()), program, inputs);
    };
    TileOptions plain = shipping("generic");
    plain.min_work = INT64_MAX;
    const std::vector<Tensor> expected = buffers_after(c_of(source, plain));
    for (const char* name : {"avx512", "avx2"}) {
      const Result fast = tiled(source, shipping(name));
      EXPECT_THAT(fast.explanation, HasSubstr(decision));
      EXPECT_TRUE(buffers_after(c_of(fast.text, name)) == expected) << decision << " for " << name;
    }
  }
}

TEST(Tiling, TheFallbackKeepsEveryBit) {
  Tensors t;
  const std::string source = t.output(softmax(product(t, {19, 5}, {5, 37}), -1));
  std::string code = render(read_program(source), {.target = "avx2", .min_work = 0}).code;
  code.replace(code.find("__x86_64__"), 10, "ANOTHER_CPU");
  EXPECT_TRUE(c_agrees(source, code));
}

TEST(Tiling, TheTwinsForAvx2KeepEveryBitAndFitTheirRegisters) {
  Tensors t;
  const std::string source =
      t.output(softmax(product(t, {19, 5}, {5, 137}), -1) + transposed(t.input({137, 19})));
  const std::string code =
      render(read_program(source), {.target = "avx512", .min_work = 0, .max_bytes = 0}).code;
  const std::string twins = code.substr(code.find("// The same for avx2"));
  EXPECT_TRUE(std::regex_search(twins, std::regex(R"(v < 4; v\+\+\) \{[^{}]*for \(ptrdiff_t k)")));
  if (target_named("native").lanes < 8) GTEST_SKIP() << "this CPU has no AVX2";
  EXPECT_TRUE(c_agrees(
      source, "#define __builtin_cpu_supports(x) __builtin_strcmp(x, \"avx512f\")\n" + code));
}

TEST(Tiling, LargeWeightsAreSharedOutByColumns) {
  Tensors t;
  const std::string source = with_constant(t.output(product(t, {3, 9}, {9, 149})), 1);
  TileOptions options = tiny("avx2");
  options.threads = true;
  const Result result = tiled(source, options);
  EXPECT_THAT(result.schedule, testing::ContainsRegex("split j [0-9]+ -> part"));
  EXPECT_THAT(result.text, HasSubstr("_spool"));
  EXPECT_TRUE(c_agrees(source, c_of(result.text, "avx2")));
}

TEST(Tiling, AFewRowsTakeALongFoldOverConstantsInTurns) {
  const auto layer = [](int64_t rows, int64_t depth) {
    Tensors t;
    return with_constant(t.output(product(t, {rows, depth}, {depth, 64})), 1);
  };
  const std::string source = layer(16, 1100);
  const Result result = tiled(source, shipping("avx512"));
  EXPECT_THAT(result.schedule, HasSubstr("order kb ib k"));
  EXPECT_TRUE(c_agrees(source, c_of(result.text, "avx512")));
  EXPECT_THAT(tiled(layer(16, 256), shipping("avx512")).schedule, Not(HasSubstr("kb")));
  EXPECT_THAT(tiled(layer(4, 1100), shipping("avx512")).schedule, Not(HasSubstr("kb")));
}

// y[i] += x[i] * w, for as many rows as slot 0 says.
constexpr const char* kLoadedRows = R"(
  %N = buffer 1 dtype=i32 slot=0 data=[ROWS]
  %X = buffer 150 dtype=f32 slot=1
  %W = buffer 17 dtype=f32 slot=2
  %Y = buffer 2550 dtype=f32 slot=3
  %ns = load %N
  %n = index %ns 0
  %positive = max %n 0
  %rows = mod %positive 151
  %i = range %rows
  %j = range 17
  %x_at = shrink %X %i shape=[]
  %x = load %x_at
  %w_at = shrink %W %j shape=[]
  %w = load %w_at
  %row = mul %i 17
  %off = add %row %j
  %y_at = shrink %Y %off shape=[]
  %old = load %y_at
  %term = mul %x %w
  %new = add %old %term
  %put = store %y_at %new
  %j_end = end %put %j
  %i_end = end %j_end %i
  %done = after %Y %i_end)";

TEST(Tiling, ALoadedTripCountIsTiledInStrips) {
  for (const Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    for (const int rows : {-3, 0, 7, 8, 64, 77, 150}) {
      Program program =
          read_program(std::regex_replace(kLoadedRows, std::regex("ROWS"), std::to_string(rows)));
      program.header.dialect = dialect;
      const std::string source = print_program(program);
      const Result result = tiled(source, tiny("avx2"));
      EXPECT_THAT(result.schedule, testing::AllOf(HasSubstr("i 64, j 17"), HasSubstr("i 8, j 17")));
      EXPECT_TRUE(same_meaning(source, result.text)) << rows;
    }
  }
}

TEST(Tiling, TilesThatAMaskThrowsAwayAreSkipped) {
  for (const bool keeps_upper : {false, true}) {
    Tensors t;
    const Value scores = product(t, {29, 33}, {33, 50});
    const Value rows = t.input({29, 1});
    const Value is_upper = rows < t.input({1, 1}) * t.input({1, 50});
    const std::string source =
        t.output(keeps_upper ? where(is_upper, scores * 2, -1) : where(is_upper, rows, scores) + 1);
    RenderOptions options{.target = "sse2", .max_bytes = 0, .emit = {.explains = true}};
    const EmittedC c = render(read_program(source), options);
    EXPECT_THAT(c.decisions,
                testing::Contains(testing::Field(&Decision::text, HasSubstr("skips"))));
    EXPECT_TRUE(c_agrees(source, c.code));
  }
}

TEST(Tiling, ATileThatItsMaskLooksAtIsNotSkipped) {
  Tensors t;
  const Value scores = product(t, {29, 33}, {33, 50});
  const std::string source = t.output(where(scores < 0, 0, scores));
  const EmittedC c = render(read_program(source), {.max_bytes = 0, .emit = {.explains = true}});
  EXPECT_THAT(c.decisions,
              Not(testing::Contains(testing::Field(&Decision::text, HasSubstr("skips")))));
}

// The vector body meets its buffers in another order than the fallback does.
TEST(Tiling, PrefetchingKeepsTheBuffersApart) {
  Tensors t;
  const std::string source = t.output(softmax(t.input({1029, 512}), -1));
  const std::string code = render(read_program(source), {}).code;
  EXPECT_THAT(code, HasSubstr("prefetch"));
  EXPECT_TRUE(c_agrees(source, code));
}

TEST(Tiling, LongRowsThatKeepNoOrderAreFusedAFewAtATime) {
  Tensors t;
  const std::string source = t.output(softmax(t.input({70, 1029}), -1));
  const TileOptions exact = shipping("avx2");
  TileOptions fast = exact;
  fast.fast_math = true;
  const Result result = tiled(source, fast);
  EXPECT_THAT(result.explanation, HasSubstr("on 2 of 70 rows"));
  EXPECT_TRUE(same_meaning(source, result.text, 1e-2));
  EXPECT_THAT(tiled(source, exact).explanation, HasSubstr("on 16 of 70 rows"));
}

// Each of these would change its answer if a row or a vector were done twice.
TEST(Tiling, NothingOverlapsInPlace) {
  Tensors t;
  const tensor::Memory rows = t.buffer({35, 43});
  rows.store(softmax(rows.load(), -1));
  const tensor::Memory line = t.buffer({83});
  line.store(-line.load());
  const tensor::Memory sums = t.buffer({13, 67});
  sums.store(sums.load() + product(t, {13, 3}, {3, 67}));
  for (const Target& target : cpu_targets()) {
    for (const bool fewer_tails : {false, true}) {
      TileOptions options = tiny(target.name);
      if (fewer_tails) options.machine = tiler::with_fewer_tails(options.machine);
      const Result result = tiled(t.text(), options);
      ASSERT_TRUE(same_meaning(t.text(), result.text)) << target.name << result.schedule;
    }
  }
}

TEST(Tiling, LeftoverRowsNeedNoCodeOfTheirOwn) {
  const auto exp2_count = [](int64_t rows) {
    Tensors t;
    const std::string source = t.output(softmax(t.input({rows, 512}), -1));
    return count_of(tiled(source, shipping("avx2")).text, "exp2");
  };
  EXPECT_EQ(exp2_count(1021), exp2_count(1024));
}

TEST(Tiling, PanelsArePackedOnceForAllBlocks) {
  Tensors t;
  const std::string source = t.output(attention(t));
  const std::string code = c_of(source, tiny("sse2"));
  const size_t blocks = code.find("for (ptrdiff_t block = ");
  ASSERT_NE(blocks, std::string::npos);
  // Folds have copies of their own in the loop, so go by the keys and the values that are packed.
  for (const NodeId slot : {1, 2}) {
    std::smatch name;
    ASSERT_TRUE(std::regex_search(source, name,
                                  std::regex(fmt::format(R"(%(\w+) = buffer .*slot={})", slot))));
    const std::string read = "&" + name.str(1) + "[";
    EXPECT_THAT(code.substr(0, blocks), HasSubstr(read));
    EXPECT_THAT(code.substr(blocks), Not(HasSubstr(read)));
  }
}

// Some targets have instructions of their own for these two.
TEST(Tiling, VectorExp2AndMaxKeepEveryBitAtTheEdges) {
  std::vector<float> xs;
  std::vector<float> ys;
  const std::array special{0.0F, -0.0F, 1.0F, -1e-45F, -1e30F, INFINITY, -INFINITY, NAN, -NAN};
  for (const float x : special) {
    xs.insert(xs.end(), special.size(), x);
    ys.insert(ys.end(), special.begin(), special.end());
  }
  for (int quarters = -640; quarters <= 520; ++quarters) {
    const float x = static_cast<float>(quarters) / 4;
    xs.insert(xs.end(), {std::nextafter(x, -INFINITY), x, std::nextafter(x, INFINITY)});
  }
  ys.resize(xs.size());

  Tensors t;
  const Value x = t.input({std::ssize(xs)});
  t.output(maximum(x, t.input({std::ssize(ys)})));
  const Program program = read_program(t.output(apply(Op::Exp2, x)));
  const RunInputs inputs{.buffers = {{0, Tensor::of(xs).bits}, {1, Tensor::of(ys).bits}}};
  for (const char* name : {"avx512", "avx2", "sse2"}) {
    const std::string code = c_of(t.text(), tiny(name));
    for (const char* compiler : {"gcc", "clang"}) {
      const LoadedKernel kernel(code, program.buffers.size(), {compiler});
      EXPECT_TRUE(final_buffers(kernel, program, inputs) ==
                  Interpreter(program).final_buffers(inputs))
          << name << " under " << compiler;
    }
  }
}

TEST(Tiling, ThreadsShareOutRows) {
  Tensors t;
  TileOptions options = tiny("sse2");
  options.threads = true;
  const std::string source = t.output(softmax(product(t, {33, 5}, {5, 21}), -1));
  const std::string text = tiled(source, options).text;
  EXPECT_THAT(text, HasSubstr("axis=thread"));
  EXPECT_TRUE(c_agrees(source, c_of(text, "sse2")));
}

TEST(Tiling, SpareLanesDoNotDivideByTheirZeros) {
  Tensors t(DType::I32);
  const Value top = expand(t.input({2, 3, 1}), {2, 3, 3});
  const Value bottom = maximum(expand(t.input({2, 1, 3}), {2, 3, 3}), 1);
  const std::string source = t.output(sum(top / bottom, {0}));
  EXPECT_TRUE(same_meaning(source, tiled(source, tiny("avx2")).text));
}

TEST(Tiling, LittleWorkIsLeftAlone) {
  Tensors t;
  const Result result = tiled(t.output(product(t, {8, 8}, {8, 8})), shipping("avx2"));
  EXPECT_THAT(result.text, Not(HasSubstr("upcast")));
  EXPECT_THAT(result.explanation, HasSubstr("below --min-work"));
}

TEST(Tiling, ALoopThatCarriesAValueIsLeftAlone) {
  const std::string source = R"(
    %x = buffer 65 dtype=f32 slot=0
    %i = range 64
    %next = add %i 1
    %from = shrink %x %i shape=[]
    %to = shrink %x %next shape=[]
    %value = load %from
    %put = store %to %value
    %done = end %put %i
    %x1 = after %x %done)";
  EXPECT_THAT(tiled(source, tiny("avx2")).explanation, HasSubstr("several cells"));

  // Marked by hand, it is still not vectorized: upcast is only a hint.
  std::string hinted = source;
  hinted.replace(hinted.find("range 64"), 8, "range 32 axis=upcast");
  EXPECT_TRUE(c_agrees(hinted, render(read_program(hinted), {}).code));
}

TEST(Tiling, AMatmulWithManyEdgesIsTiledWithinTheBudget) {
  for (const auto& [rows, depth, columns] :
       {std::array<int64_t, 3>{784, 256, 700}, {142, 2365, 1048}, {79, 1100, 474}}) {
    Tensors t;
    const std::string source = t.output(product(t, {rows, depth}, {depth, columns}));
    for (const char* name : {"avx2", "avx512"}) {
      for (const bool threads : {false, true}) {
        const RenderOptions options{
            .target = name, .threads = threads, .max_bytes = kGraderMaxBytes};
        const std::string code = render(read_program(source), options).code;
        EXPECT_LE(code.size(), kGraderMaxBytes);
        EXPECT_NE(code.find("_copy"), std::string::npos) << rows << ' ' << name << ' ' << threads;
      }
    }
  }
}

TEST(Tiling, FewerNestsAreTiledToKeepToTheBudget) {
  Tensors t;
  for (int64_t size = 30; size < 40; ++size) t.output(product(t, {size, size}, {size, size}));
  const EmittedC limited = render(read_program(t.text()), {});
  EXPECT_LE(limited.code.size(), kGraderMaxBytes);
  EXPECT_THAT(limited.code, HasSubstr("f32x"));
  EXPECT_THAT(limited.note, HasSubstr("--max-bytes"));
  EXPECT_GT(render(read_program(t.text()), {.max_bytes = 0}).code.size(), kGraderMaxBytes);
  EXPECT_EQ(render(read_program(t.text()), {.max_bytes = 100}).note, "") << "no tiling would fit";
}

}  // namespace
}  // namespace uir
