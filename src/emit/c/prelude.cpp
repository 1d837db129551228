#include "emit/c/prelude.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/print/expr.h"

namespace uir::emit {
namespace {

// AVX-512 has FMA anyway. With AVX2 it is a feature of its own.
bool asks_for_fma(const Target& target, bool fast_math) {
  return fast_math && target.feature == "avx2";
}

std::string choice_among(const std::vector<TunedCode>& tuned, bool fast_math) {
  std::string tests;
  for (const TunedCode& part : tuned) {
    tests += fmt::format(
        "__builtin_cpu_supports(\"{}\"){} ? f##_{} : ", part.target.feature,
        asks_for_fma(part.target, fast_math) ? " && __builtin_cpu_supports(\"fma\")" : "",
        part.target.name);
  }
  return fmt::format("#define UIR_BEST(f) ({}f)", tests);
}

Code vector_definitions(const Target& target, bool fast_math, const Needs& needs) {
  Code code;
  for (const auto& [element, letter] :
       {std::pair("float", 'f'), {"int32_t", 'i'}, {"uint32_t", 'u'}}) {
    const std::string type = fmt::format("{}32x{}", letter, target.lanes);
    if (!needs.contains(type) && !(letter == 'i' && needs.contains("UIR_SHUFFLE"))) continue;
    code.add(fmt::format("typedef {} {} __attribute__((vector_size({}), aligned(4), may_alias));",
                         element, type, target.lanes * 4));
  }
  if (target.feature.empty()) {
    code.add("#define UIR_CPU");
  } else {
    code.add(fmt::format("#define UIR_CPU __attribute__((target(\"{}{}\")))", target.feature,
                         asks_for_fma(target, fast_math) ? ",fma" : ""));
  }
  code.add("#define UIR_TARGET UIR_CPU __attribute__((noinline))");
  if (needs.contains("UIR_EACH")) {
    code.add(
        fmt::format("#define UIR_EACH _Pragma(\"GCC unroll {0}\") for (int u = 0; u < {0}; u++)",
                    target.interleaved_vectors()));
  }
  if (needs.contains("UIR_SHUFFLE")) {
    code.add(fmt::format(
        "#ifdef __clang__\n#define UIR_SHUFFLE __builtin_shufflevector\n#else\n"
        "#define UIR_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, ({}){{__VA_ARGS__}})\n#endif",
        vector_type(DType::I32, target.lanes)));
  }
  return code;
}

// The recipes depend on every rounding, so flags that change those must stop the build. GCC has a
// macro for each. Clang has none for most, but `except` is an error under them. Its code for
// 32-bit NEON and MVE flushes subnormals, even from scalar C.
constexpr std::string_view kRounding = R"(
// Every operation must round as it is written.
#if __FINITE_MATH_ONLY__ || __NO_SIGNED_ZEROS__ || __RECIPROCAL_MATH__
#error "build without -ffast-math or its parts"
#elif __FLT_EVAL_METHOD__ % 16
#error "build with -msse2 -mfpmath=sse"
#elif __clang__ && __arm__ && (__ARM_NEON || __ARM_FEATURE_MVE > 1)
#error "build with -mfpu=vfpv3, or +nomve"
#elif __clang__
#pragma clang diagnostic ignored "-Wpragmas"
#pragma float_control(except, on, push) // build without -ffast-math or its parts
#pragma float_control(pop)
#pragma float_control(precise, on)
#endif
#if __GNUC__ && !__clang__
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif)";

// GCC 12 drops terms when it vectorizes several sums of ints that wrap as unsigned.
constexpr std::string_view kWrappingSums = R"(#if __GNUC__ && !__clang__
#pragma GCC optimize("no-tree-loop-vectorize")
#endif)";

// Up to 64 tries, without a loop.
constexpr std::string_view kRetry = R"(#define UIR_4(x) (x || x || x || x)
#define UIR_RETRY(x) UIR_4(UIR_4(UIR_4(x))))";

// Clang's -fno-honor-nans and -fno-honor-infinities have no macro either. Where it has no warning,
// `precise` above has to undo them.
constexpr std::string_view kSpecialValues = R"(#if __clang_major__ > 17
#pragma clang diagnostic error "-Wnan-infinity-disabled"
#endif
#if __STDC_HOSTED__
#include <math.h>
#else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif)";

constexpr std::string_view kParallelFor =
    "void uir_parallel_for(int32_t trips, void (*body)(int32_t, void *), void *context)";
constexpr std::string_view kOpenMpLoop = R"( {
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (int32_t trip = 0; trip < trips; trip++) body(trip, context);
})";

std::string gnu_attribute(std::string_view macro, std::string_view attributes) {
  return fmt::format(
      "#ifdef __GNUC__\n#define {0} __attribute__(({1}))\n#else\n#define {0}\n#endif", macro,
      attributes);
}

bool computes_on_reals(const Plan& plan) {
  const auto is_real = [&](NodeId id) { return plan.graph[id].dtype == DType::F32; };
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    const Node& node = plan.graph[id];
    if (plan.variables.is_used[id] && is_elementwise(node.op) &&
        (is_real(id) || std::ranges::any_of(node.operands, is_real)))
      return true;
  }
  return false;
}

// memcpy is declared here so that the file also builds without a C library.
Code declarations(const Needs& needs, const EmitOptions& options) {
  Code code;
  code.add("#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>");
  if (needs.contains("NAN") || needs.contains("INFINITY")) code.add(kSpecialValues);
  if (needs.contains("memcpy")) code.add("void *memcpy(void *, const void *, size_t);");
  if (needs.contains("uir_tick")) code.add("void uir_tick(int32_t kernel);");
  if (needs.contains("UIR_RETRY")) code.add(kRetry);
  if (needs.contains("uir_parallel_for")) {
    code.add(fmt::format("{}{}{}", options.openmp || options.pthreads ? "static " : "",
                         kParallelFor, options.openmp ? kOpenMpLoop : ";"));
  }
  // C compilers take minutes over one huge function, or over a tile of scalars that they unroll,
  // above all with a sanitizer.
  if (needs.contains("UIR_APART")) code.add(gnu_attribute("UIR_APART", "noinline"));
  if (needs.contains("UIR_FALLBACK")) code.add(gnu_attribute("UIR_FALLBACK", "cold, noinline"));
  return code;
}

Code only_where_possible(Code tuned_code, const Target& target) {
  if (target.feature.empty()) return tuned_code;
  Code code;
  code.add("#if __GNUC__ && __x86_64__");
  code.add(std::move(tuned_code));
  code.add("#else\n#define UIR_BEST(f) f\n#endif");
  return code;
}

void add_paragraph(Code& code, Code paragraph) {
  if (paragraph.empty()) return;
  code.add("");
  code.add(std::move(paragraph));
}

// Adds to the needs those of the helpers that it defines.
Code with_helpers(TunedCode& part, bool fast_math) {
  Code vector = vector_helpers(part.target, fast_math, part.needs);
  Code scalar = tuned_scalar_helpers(part.target, part.needs);
  if (part.functions.empty() && scalar.empty()) return {};
  Code code = vector_definitions(part.target, fast_math, part.needs);
  if (!vector.empty())
    code.add("#define UIR_INLINE UIR_CPU static inline __attribute__((always_inline))");
  add_paragraph(code, std::move(scalar));
  add_paragraph(code, std::move(vector));
  code.add(std::move(part.functions));
  return code;
}

// Frees the names of the wider target's macros and vector helpers.
Code heading_of(const TunedCode& narrower) {
  Code code;
  code.add(fmt::format("// The same for {}", narrower.target.name));
  code.add("#undef UIR_CPU\n#undef UIR_EACH\n#undef UIR_SHUFFLE");
  for (const std::string& name : narrower.needs) {
    if (name.starts_with("uir_v") || name.starts_with("uir_each_"))
      code.add(fmt::format("#define {} {}", name, tuned_name(name, narrower.target)));
  }
  return code;
}

}  // namespace

Code prelude(const Plan& plan, const EmitOptions& options, std::vector<TunedCode> tuned) {
  Code all_tuned;
  Needs needs;
  for (TunedCode& part : tuned) {
    Code code = with_helpers(part, plan.fast_math);
    if (!all_tuned.empty()) add_paragraph(all_tuned, heading_of(part));
    all_tuned.add(std::move(code));
    needs.insert(part.needs.begin(), part.needs.end());
  }
  Code scalar = scalar_helpers(plan.fast_math && !plan.fuses_on_some_cpus(), needs);

  Code code = declarations(needs, options);
  if (computes_on_reals(plan)) code.add(kRounding);
  if (plan.has_loops() && (needs.contains("uir_add") || needs.contains("uir_mul")))
    code.add(kWrappingSums);
  add_paragraph(code, std::move(scalar));
  if (all_tuned.empty()) return code;
  if (!plan.target.feature.empty()) all_tuned.add(choice_among(tuned, plan.fast_math));
  add_paragraph(code, only_where_possible(std::move(all_tuned), plan.target));
  return code;
}

}  // namespace uir::emit
