// Each transformation, at sizes that leave edges, as .uir and as C, on every target.
#include <array>
#include <cmath>
#include <functional>
#include <regex>

#include <gmock/gmock.h>

#include "driver/render.h"
#include "loops/nest/linearize.h"
#include "run/native/loaded_kernel.h"
#include "run/native/native_run.h"
#include "unit/common/same_meaning.h"
#include "unit/common/tensors.h"

namespace uir {
namespace {

using testing::HasSubstr;
using testing::Not;
using Value = Tensors::Value;

// for i, k, j: C[i][j] += A[i][k] * B[k][j], after a loop over j that clears the row.
constexpr const char* kClearThenAdd = R"(
  %A = buffer 91 dtype=f32 slot=0
  %B = buffer 481 dtype=f32 slot=1
  %C = buffer 259 dtype=f32 slot=2
  %i = range 7
  %row = mul %i 37
  %z = range 37
  %z_off = add %row %z
  %z_at = shrink %C %z_off shape=[]
  %clear = store %z_at 0.0
  %cleared = end %clear %z
  %C1 = after %C %cleared
  %k = range 13
  %j = range 37
  %a_row = mul %i 13
  %a_off = add %a_row %k
  %a_at = shrink %A %a_off shape=[]
  %a = load %a_at
  %b_row = mul %k 37
  %b_off = add %b_row %j
  %b_at = shrink %B %b_off shape=[]
  %b = load %b_at
  %c_off = add %row %j
  %c_at = shrink %C1 %c_off shape=[]
  %old = load %c_at
  %term = mul %a %b
  %new = add %old %term
  %put = store %c_at %new
  %j_end = end %put %j
  %k_end = end %j_end %k
  %i_end = end %k_end %i
  %C2 = after %C %i_end)";

struct Case {
  const char* name;
  const char* decision;  // what --explain must say
  std::function<Value(Tensors&)> result;
  DType dtype = DType::F32;

  std::string source() const {
    Tensors t(dtype);
    return result ? t.output(result(t)) : kClearThenAdd;
  }
};

Value product(Tensors& t, const Shape& left, const Shape& right) {
  const Value a = t.input(left);
  return matmul(a, t.input(right));
}

Value attention(Tensors& t) {
  const Value weights = softmax(product(t, {91, 3}, {3, 21}), -1);
  return matmul(weights, t.input({21, 5}));
}

std::vector<Case> cases() {
  return {
      {"Matmul", "is a contraction",
       [](Tensors& t) {
         return product(t, {13, 9}, {9, 149});
       }},
      {"IntegerMatmul", "is a contraction",
       [](Tensors& t) {
         return product(t, {5, 3}, {3, 19});
       },
       DType::I32},
      {"LongFold", "with the fold in blocks",
       [](Tensors& t) {
         return product(t, {3, 139}, {139, 17});
       }},
      {"TransposedOperandsAndEpilogue", "is a contraction",
       [](Tensors& t) {
         const Value a = transposed(t.input({19, 8}));
         return maximum(matmul(a, transposed(t.input({131, 19}))), 0);
       }},
      {"StagedOperand", "with the row operand staged",
       [](Tensors& t) {
         const Value a = transposed(t.input({17, 19}));
         return matmul(a, t.input({17, 389}));
       }},
      {"ScatteredResult", "is a contraction",
       [](Tensors& t) {
         return transposed(product(t, {3, 5}, {5, 32}));
       }},
      {"HandWritten", "is a contraction", nullptr},
      {"Convolution", "is a contraction",
       [](Tensors& t) {
         return t.convolved(t.input({2, 3, 18}), 7);
       }},
      {"Transpose", "is transposed in squares",
       [](Tensors& t) {
         return transposed(t.input({35, 19}));
       }},
      {"IntegerTranspose", "is transposed in squares",
       [](Tensors& t) {
         const Value x = t.input({17, 17});
         return x + transposed(x);
       },
       DType::I32},
      {"ColumnSums", "columns at a time",
       [](Tensors& t) {
         return sum(t.input({41, 37}), {0});
       }},
      {"RowSums", "each keeps its order",
       [](Tensors& t) {
         return sum(t.input({27, 35}), {1});
       }},
      {"RowMaxima", "each in interleaved parts",
       [](Tensors& t) {
         return reduce(t.input({19, 37}), Op::Max, {1});
       }},
      {"IntegerSum", "is folded in interleaved parts",
       [](Tensors& t) { return sum(t.input({157}), {0}); }, DType::I32},
      {"Math", "runs in vectors",
       [](Tensors& t) { return apply(Op::Sin, apply(Op::Sqrt, t.input({83}))); }},
      {"Softmax", "kernels are fused",
       [](Tensors& t) {
         return softmax(t.input({35, 43}), -1);
       }},
      {"Attention", "kernels are fused", attention},
  };
}

RenderOptions eager(const Target& target) {
  return {.tile = {.target = target, .min_work = 0}, .emit = {.target = target}, .max_bytes = 0};
}

struct Tiled {
  std::string text;
  std::string explanation;
};

Tiled tiled(const std::string& source, const RenderOptions& options) {
  const Tuned tuned = tune(linearize(read_program(source)), options);
  return {text_of(tuned.nest), explain(tuned.nest.program, tuned.decisions)};
}

testing::AssertionResult c_agrees(const std::string& source, const std::string& code) {
  const Program program = read_program(source);
  const LoadedKernel kernel(code, program.buffers.size());
  return agree({program, program, {.trials = 4}, [&](const RunInputs& inputs) {
                  return final_buffers(kernel, program, inputs);
                }});
}

// GNU C vectors of any width build for any CPU. So where this CPU lacks a target's instructions,
// its vector body still runs without them.
Target runnable(const char* name) {
  const Target& target = target_named(name);
  if (target.lanes <= target_named("native").lanes) return target;
  return {"wide", target.lanes, target.registers};
}

class Tile : public testing::TestWithParam<Case> {};

TEST_P(Tile, KeepsEveryBitOnEveryTarget) {
  const std::string source = GetParam().source();
  for (const Target& target : all_targets()) {
    const Tiled result = tiled(source, eager(target));
    EXPECT_THAT(result.explanation, HasSubstr(GetParam().decision)) << target.name;
    EXPECT_THAT(result.text, HasSubstr("axis=upcast"));
    EXPECT_THAT(result.text, Not(HasSubstr("axis=thread")));
    EXPECT_TRUE(same_meaning(source, result.text)) << target.name;
  }
}

TEST_P(Tile, KeepsEveryBitOnThreads) {
  RenderOptions options = eager(target_named("avx2"));
  options.tile.threads = true;
  const std::string source = GetParam().source();
  EXPECT_TRUE(same_meaning(source, tiled(source, options).text));
}

TEST_P(Tile, ShortCodeKeepsEveryBit) {
  const std::string source = GetParam().source();
  for (const bool threads : {false, true}) {
    RenderOptions options = eager(target_named("sse2"));
    options.tile.short_code = true;
    options.tile.threads = threads;
    const std::string text = tiled(source, options).text;
    EXPECT_TRUE(same_meaning(source, text)) << threads;
    EXPECT_TRUE(c_agrees(source, render(read_program(text), options).c.code)) << threads;
  }
}

TEST_P(Tile, StaysCloseWithFastMath) {
  RenderOptions options = eager(target_named("avx2"));
  options.tile.fast_math = true;
  const std::string source = GetParam().source();
  EXPECT_TRUE(same_meaning(source, tiled(source, options).text, 1e-2));
}

TEST_P(Tile, TheCKeepsEveryBit) {
  const std::string source = GetParam().source();
  for (const char* name : {"avx512", "avx2", "sse2", "generic"}) {
    const RenderOptions options = eager(runnable(name));
    const std::string code = render(read_program(tiled(source, options).text), options).c.code;
    EXPECT_TRUE(c_agrees(source, code)) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Strategies, Tile, testing::ValuesIn(cases()),
                         [](const auto& test) { return test.param.name; });

TEST(Tiling, TheFallbackKeepsEveryBit) {
  Tensors t;
  const std::string source = t.output(softmax(product(t, {19, 5}, {5, 37}), -1));
  std::string code = render(read_program(source), eager(target_named("avx2"))).c.code;
  code.replace(code.find("__x86_64__"), 10, "ANOTHER_CPU");
  EXPECT_TRUE(c_agrees(source, code));
}

// The vector body meets its buffers in another order than the fallback does.
TEST(Tiling, PrefetchingKeepsTheBuffersApart) {
  Tensors t;
  const std::string source = t.output(softmax(t.input({1029, 512}), -1));
  const std::string code = render(read_program(source), {}).c.code;
  EXPECT_THAT(code, HasSubstr("prefetch"));
  EXPECT_TRUE(c_agrees(source, code));
}

TEST(Tiling, LongRowsThatKeepNoOrderAreFusedAFewAtATime) {
  Tensors t;
  const std::string source = t.output(softmax(t.input({70, 1029}), -1));
  const RenderOptions exact{.tile = {.target = target_named("avx2")}};
  RenderOptions fast = exact;
  fast.tile.fast_math = true;
  const Tiled result = tiled(source, fast);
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
  for (const Target& target : all_targets()) {
    for (const bool short_code : {false, true}) {
      RenderOptions options = eager(target);
      options.tile.short_code = short_code;
      EXPECT_TRUE(same_meaning(t.text(), tiled(t.text(), options).text)) << target.name;
    }
  }
}

TEST(Tiling, LeftoverRowsNeedNoCodeOfTheirOwn) {
  const auto exp2_count = [](int64_t rows) {
    Tensors t;
    const std::string source = t.output(softmax(t.input({rows, 512}), -1));
    return count_of(tiled(source, {.tile = {.target = target_named("avx2")}}).text, "exp2");
  };
  EXPECT_EQ(exp2_count(1021), exp2_count(1024));
}

TEST(Tiling, PanelsArePackedOnceForAllBlocks) {
  Tensors t;
  const std::string source = t.output(attention(t));
  const std::string code = render(read_program(source), eager(target_named("sse2"))).c.code;
  const size_t blocks = code.find("for (ptrdiff_t block = ");
  ASSERT_NE(blocks, std::string::npos);
  const std::regex packing(R"(\n *(\*\(f32x4 \*\)&?)?\w+_panels\w*(\[.*\])? = )");
  EXPECT_TRUE(std::regex_search(code.substr(0, blocks), packing));
  EXPECT_FALSE(std::regex_search(code.substr(blocks), packing));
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
    const std::string code = render(read_program(t.text()), eager(runnable(name))).c.code;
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
  RenderOptions options = eager(target_named("sse2"));
  options.tile.threads = true;
  const std::string source = t.output(softmax(product(t, {33, 5}, {5, 21}), -1));
  const std::string text = tiled(source, options).text;
  EXPECT_THAT(text, HasSubstr("axis=thread"));
  EXPECT_TRUE(c_agrees(source, render(read_program(text), options).c.code));
}

TEST(Tiling, SpareLanesDoNotDivideByTheirZeros) {
  Tensors t(DType::I32);
  const Value top = expand(t.input({2, 3, 1}), {2, 3, 3});
  const Value bottom = maximum(expand(t.input({2, 1, 3}), {2, 3, 3}), 1);
  const std::string source = t.output(sum(top / bottom, {0}));
  EXPECT_TRUE(same_meaning(source, tiled(source, eager(target_named("avx2"))).text));
}

TEST(Tiling, LittleWorkIsLeftAlone) {
  Tensors t;
  const Tiled result = tiled(t.output(product(t, {8, 8}, {8, 8})), {});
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
  EXPECT_THAT(tiled(source, eager(target_named("avx2"))).explanation, HasSubstr("several cells"));

  // Marked by hand, it is still not vectorized: upcast is only a hint.
  std::string hinted = source;
  hinted.replace(hinted.find("range 64"), 8, "range 32 axis=upcast");
  EXPECT_TRUE(c_agrees(hinted, render(read_program(hinted), {}).c.code));
}

TEST(Tiling, AMatmulWithManyEdgesIsTiledWithinTheBudget) {
  for (const auto& [rows, depth, columns] :
       {std::array<int64_t, 3>{784, 256, 700}, {142, 2365, 1048}, {79, 1100, 474}}) {
    Tensors t;
    const std::string source = t.output(product(t, {rows, depth}, {depth, columns}));
    for (const char* name : {"avx2", "avx512"}) {
      for (const bool threads : {false, true}) {
        const Target& target = target_named(name);
        const RenderOptions options{.tile = {.target = target, .threads = threads},
                                    .emit = {.target = target}};
        const std::string code = render(read_program(source), options).c.code;
        EXPECT_LE(code.size(), kGraderMaxBytes);
        EXPECT_NE(code.find("_panels"), std::string::npos) << rows << ' ' << name << ' ' << threads;
      }
    }
  }
}

TEST(Tiling, FewerNestsAreTiledToKeepToTheBudget) {
  Tensors t;
  for (int64_t size = 30; size < 40; ++size) t.output(product(t, {size, size}, {size, size}));
  const Rendered limited = render(read_program(t.text()), {});
  EXPECT_LE(limited.c.code.size(), kGraderMaxBytes);
  EXPECT_THAT(limited.c.code, HasSubstr("f32x"));
  EXPECT_THAT(limited.note, HasSubstr("--max-bytes"));
  EXPECT_GT(render(read_program(t.text()), {.max_bytes = 0}).c.code.size(), kGraderMaxBytes);
  EXPECT_EQ(render(read_program(t.text()), {.max_bytes = 100}).note, "") << "no tiling would fit";
}

}  // namespace
}  // namespace uir
