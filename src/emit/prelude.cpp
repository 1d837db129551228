#include "emit/prelude.h"

#include <fmt/core.h>

#include "emit/helpers.h"

namespace uir::emit {
namespace {

Code vector_definitions(const EmitOptions& options, const Words& words) {
  const Target& target = options.target;
  Code code;
  for (const auto& [element, letter] :
       {std::pair("float", 'f'), {"int32_t", 'i'}, {"uint32_t", 'u'}}) {
    code.add(
        fmt::format("typedef {} {}32x{} __attribute__((vector_size({}), aligned(4), may_alias));",
                    element, letter, target.lanes, target.lanes * 4));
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
  if (words.contains("UIR_EACH")) {
    code.add(
        fmt::format("#define UIR_EACH _Pragma(\"GCC unroll {0}\") for (int u = 0; u < {0}; u++)",
                    target.interleaved_vectors()));
  }
  if (words.contains("UIR_SHUFFLE")) {
    code.add(fmt::format(
        "#ifdef __clang__\n#define UIR_SHUFFLE __builtin_shufflevector\n#else\n"
        "#define UIR_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, ({}){{__VA_ARGS__}})\n#endif",
        vector_type(DType::I32, target)));
  }
  return code;
}

constexpr std::string_view kExact = R"(
// Round after every operation: a fused multiply-add would give other bits.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif)";

constexpr std::string_view kFast = R"(
#if defined(__clang__)
#pragma clang fp contract(fast)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=fast")
#endif)";

constexpr std::string_view kSpecialValues = R"(#if __STDC_HOSTED__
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

// The library functions are declared here so that the file also builds without a C library.
Code declarations(const Words& words, const EmitOptions& options) {
  Code code;
  code.add("#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>");
  if (words.contains("NAN") || words.contains("INFINITY")) code.add(kSpecialValues);
  if (words.contains("memmove")) code.add("void *memmove(void *, const void *, size_t);");
  if (words.contains("memset")) code.add("void *memset(void *, int, size_t);");
  if (words.contains("uir_parallel_for")) {
    code.add(options.openmp ? fmt::format("static {}{}", kParallelFor, kOpenMpLoop)
                            : fmt::format("{};", kParallelFor));
  }
  // C compilers take minutes over one huge function, or over a tile of scalars that they unroll,
  // above all with a sanitizer.
  if (words.contains("UIR_APART")) code.add(gnu_attribute("UIR_APART", "noinline"));
  if (words.contains("UIR_FALLBACK")) code.add(gnu_attribute("UIR_FALLBACK", "cold, noinline"));
  code.add(options.fast_math ? kFast : kExact);
  return code;
}

Code only_where_possible(Code vector_code, const Target& target) {
  if (target.feature.empty()) return vector_code;
  Code code;
  code.add("#if defined(__GNUC__) && defined(__x86_64__)");
  code.add(std::move(vector_code));
  code.add("#else\n#define UIR_BEST(f) f\n#endif");
  return code;
}

void add_paragraph(Code& code, Code paragraph) {
  if (paragraph.empty()) return;
  code.add("");
  code.add(std::move(paragraph));
}

}  // namespace

std::string vector_type(DType dtype, const Target& target) {
  return fmt::format("{}32x{}", dtype == DType::F32 ? 'f' : 'i', target.lanes);
}

Code prelude(const Code& plain_code, const Code& vector_code, const EmitOptions& options) {
  Words words;
  add_words(plain_code.text(), words);
  add_words(vector_code.text(), words);
  Code scalar = scalar_helpers(words);
  Code vector = vector_code.empty() ? Code() : vector_helpers(options.target, words);

  Code code = declarations(words, options);
  add_paragraph(code, std::move(scalar));
  if (!vector_code.empty()) {
    Code vectors = vector_definitions(options, words);
    if (!vector.empty()) {
      vectors.add("#define UIR_INLINE UIR_CPU static inline __attribute__((always_inline))");
    }
    add_paragraph(vectors, std::move(vector));
    vectors.add(vector_code);
    add_paragraph(code, only_where_possible(std::move(vectors), options.target));
  }
  return code;
}

}  // namespace uir::emit
