#include "emit/prelude.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

namespace uir::emit {
namespace {

constexpr std::string_view kHelpers =
#include "embedded/helpers.inc"
    ;
constexpr std::string_view kRecipes =
#include "embedded/recipes.inc"
    ;

using Words = std::set<std::string, std::less<>>;
using Renaming = std::map<std::string, std::string, std::less<>>;

// Calls visit on each identifier or number, and on each stretch of text between them.
template <typename Visit>
void for_each_piece(std::string_view text, Visit visit) {
  const auto in_word = [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  };
  while (!text.empty()) {
    const size_t length = std::ranges::find(text, !in_word(text[0]), in_word) - text.begin();
    visit(text.substr(0, length));
    text.remove_prefix(length);
  }
}

// Only the words that can call for something in the prelude.
void add_words(std::string_view text, Words& words) {
  for_each_piece(text, [&](std::string_view piece) {
    const bool matters = piece.starts_with("uir_") || piece.starts_with("UIR_") ||
                         piece.starts_with("mem") || piece == "NAN" || piece == "INFINITY";
    if (matters) words.emplace(piece);
  });
}

std::string renamed(std::string_view text, const Renaming& renaming) {
  std::string result;
  for_each_piece(text, [&](std::string_view piece) {
    const auto entry = renaming.find(piece);
    result += entry == renaming.end() ? piece : entry->second;
  });
  return result;
}

// The lines of code in a .inc file. Its comments explain our source, not the C.
template <typename Visit>
void for_each_line(std::string_view file, Visit visit) {
  for (size_t end = 0; end != std::string_view::npos; file.remove_prefix(end + 1)) {
    end = file.find('\n');
    const std::string_view line = file.substr(0, end);
    if (!line.empty() && !line.substr(line.find_first_not_of(' ')).starts_with("//")) visit(line);
  }
}

std::vector<std::string> functions_of(std::string_view file, const Renaming& renaming) {
  std::vector<std::string> functions;
  for_each_line(file, [&](std::string_view line) {
    if (line[0] != ' ' && line[0] != '}') functions.emplace_back();
    (functions.back() += functions.back().empty() ? "" : "\n") += renamed(line, renaming);
  });
  return functions;
}

// Adds a twin of each recipe that works in place on an array of vectors, a statement at a time.
std::string with_interleaved_recipes(int64_t vectors) {
  std::string text(kRecipes);
  Renaming subscripted{{"return", "x[u] ="}, {"x", "x[u]"}};
  for_each_line(kRecipes, [&](std::string_view line) {
    if (line.starts_with("real uir_")) {
      text += fmt::format("void uir_each_{}(real *x) {{\n", line.substr(9, line.find('(') - 9));
      return;
    }
    if (line[0] == '}') {
      text += "}\n";
      return;
    }
    line.remove_prefix(2);
    text += "  ";
    if (line.starts_with("real ") || line.starts_with("word ")) {
      const std::string_view declared = line.substr(0, line.find(" = "));
      text += fmt::format("{}[{}]; ", declared, vectors);
      subscripted.emplace(declared.substr(5), fmt::format("{}[u]", declared.substr(5)));
      line.remove_prefix(5);
    }
    text += fmt::format("UIR_EACH {}\n", renamed(line, subscripted));
  });
  return text;
}

// A helper comes after those that it calls, so one pass from the end finds all that are needed.
Code needed_helpers(std::string_view helpers, const Renaming& renaming, std::string_view attribute,
                    Words& words) {
  std::vector<std::string> functions = functions_of(helpers, renaming);
  for (size_t i = functions.size(); i-- > 0;) {
    const size_t name = functions[i].find("uir_");
    if (words.contains(functions[i].substr(name, functions[i].find('(') - name))) {
      add_words(functions[i], words);
    } else {
      functions[i].clear();
    }
  }
  Code code;
  for (const std::string& function : functions) {
    if (!function.empty()) code.add(fmt::format("{}{}", attribute, function));
  }
  return code;
}

Renaming scalar_vocabulary() {
  return {{"real", "float"},
          {"word", "uint32_t"},
          {"splat", ""},
          {"one_if", ""},
          {"pick", "uir_pick"},
          {"bits_of", "uir_bits_of"},
          {"from_bits", "uir_from_bits"}};
}

template <typename Lane>
std::string shuffle_indices(int64_t lanes, Lane source_of) {
  std::vector<std::string> indices;
  for (int64_t lane = 0; lane < lanes; ++lane) indices.push_back(std::to_string(source_of(lane)));
  return comma_separated(indices);
}

Renaming vector_vocabulary(const Target& target) {
  const int64_t n = target.lanes;
  const auto zip = [&](int64_t lane) { return lane / 4 * 4 + lane % 4 / 2 + lane % 2 * n; };
  const auto even = [](int64_t lane) { return lane / 4 * 8 + lane % 4; };
  Renaming renaming{
      {"real", vector_type(DType::F32, target)},
      {"whole", vector_type(DType::I32, target)},
      {"word", fmt::format("u32x{}", n)},
      {"LANES", std::to_string(n)},
      {"ZIP_LOW", shuffle_indices(n, zip)},
      {"ZIP_HIGH", shuffle_indices(n, [&](int64_t lane) { return zip(lane) + 2; })},
      {"EVEN_BLOCKS", shuffle_indices(n, even)},
      {"ODD_BLOCKS", shuffle_indices(n, [&](int64_t lane) { return even(lane) + 4; })},
  };
  for (const char* word : {"splat", "one_if", "pick", "bits_of", "from_bits"}) {
    renaming[word] = fmt::format("uir_v{}", word);
  }
  for (const char* recipe : {"exp2", "log2", "sqrt", "sin"}) {
    renaming[fmt::format("uir_{}", recipe)] = fmt::format("uir_v{}", recipe);
  }
  return renaming;
}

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
  if (paragraph.lines().empty()) return;
  code.add("");
  code.add(std::move(paragraph));
}

}  // namespace

std::string vector_type(DType dtype, const Target& target) {
  return fmt::format("{}32x{}", dtype == DType::F32 ? 'f' : 'i', target.lanes);
}

Code prelude(const Code& plain_code, const Code& vector_code, const EmitOptions& options) {
  Words words;
  for (const Line& line : plain_code.lines()) add_words(line.text, words);
  for (const Line& line : vector_code.lines()) add_words(line.text, words);
  const size_t split = kHelpers.find("// Vectors.");
  Code scalar_helpers = needed_helpers(fmt::format("{}{}", kHelpers.substr(0, split), kRecipes),
                                       scalar_vocabulary(), "static inline ", words);
  Code vector_helpers;
  if (!vector_code.lines().empty()) {
    const std::string recipes = with_interleaved_recipes(options.target.interleaved_vectors());
    vector_helpers = needed_helpers(fmt::format("{}{}", kHelpers.substr(split), recipes),
                                    vector_vocabulary(options.target), "UIR_INLINE ", words);
  }

  Code code = declarations(words, options);
  add_paragraph(code, std::move(scalar_helpers));
  if (!vector_code.lines().empty()) {
    Code vectors = vector_definitions(options, words);
    if (!vector_helpers.lines().empty()) {
      vectors.add("#define UIR_INLINE UIR_CPU static inline __attribute__((always_inline))");
    }
    add_paragraph(vectors, std::move(vector_helpers));
    vectors.add(vector_code);
    add_paragraph(code, only_where_possible(std::move(vectors), options.target));
  }
  return code;
}

}  // namespace uir::emit
