#include "emit/c/prelude.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/print/expr.h"

namespace uir::emit {
namespace {

Code vector_definitions(const EmitOptions& options, const Needs& needs) {
  const Target& target = options.target;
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
    // AVX-512 has FMA anyway. With AVX2 it is a feature of its own.
    const bool fma = options.fast_math && target.feature == "avx2";
    code.add(fmt::format("#define UIR_CPU __attribute__((target(\"{}{}\")))", target.feature,
                         fma ? ",fma" : ""));
    code.add(fmt::format("#define UIR_BEST(f) (__builtin_cpu_supports(\"{}\"){} ? f##_{} : f)",
                         target.feature, fma ? " && __builtin_cpu_supports(\"fma\")" : "",
                         target.name));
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
    code.add(options.openmp ? fmt::format("static {}{}", kParallelFor, kOpenMpLoop)
                            : fmt::format("{};", kParallelFor));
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

}  // namespace

Code prelude(const Plan& plan, const EmitOptions& options, Needs needs, Code tuned_functions) {
  Code vector = vector_helpers(plan.target, plan.fast_math, needs);
  Code tuned_scalar = tuned_scalar_helpers(plan.target, needs);
  Code scalar = scalar_helpers(plan.fast_math && !plan.fuses_on_some_cpus(), needs);

  Code code = declarations(needs, options);
  if (computes_on_reals(plan)) code.add(kRounding);
  add_paragraph(code, std::move(scalar));
  if (tuned_functions.empty() && tuned_scalar.empty()) return code;

  Code tuned = vector_definitions(options, needs);
  if (!vector.empty())
    tuned.add("#define UIR_INLINE UIR_CPU static inline __attribute__((always_inline))");
  add_paragraph(tuned, std::move(tuned_scalar));
  add_paragraph(tuned, std::move(vector));
  tuned.add(std::move(tuned_functions));
  add_paragraph(code, only_where_possible(std::move(tuned), plan.target));
  return code;
}

}  // namespace uir::emit
