#include "emit/c/helpers.h"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/core.h>

#include "emit/print/expr.h"
#include "ir/op.h"
#include "lang/text/words.h"

namespace uir::emit {
namespace {

constexpr std::string_view kHelpers =
#include "embedded/helpers.inc"
    ;
constexpr std::string_view kRecipes =
#include "embedded/recipes.inc"
    ;
constexpr std::string_view kInstructions =
#include "embedded/instructions.inc"
    ;

constexpr std::string_view kDeviceHelpers =
#include "embedded/device_helpers.inc"
    ;

constexpr std::string_view kPrefix = "uir_";

using Renaming = std::map<std::string, std::string, std::less<>>;

// Calls visit on each identifier or number, and on each stretch of text between them.
template <typename Visit>
void for_each_piece(std::string_view text, Visit visit) {
  const auto in_word = [](char c) { return is_name_char(c); };
  while (!text.empty()) {
    const size_t length = std::ranges::find(text, !in_word(text[0]), in_word) - text.begin();
    visit(text.substr(0, length));
    text.remove_prefix(length);
  }
}

// `words` gets those of the result that may name a helper or a macro.
std::string renamed(std::string_view text, const Renaming& renaming, Needs* words = nullptr) {
  std::string result;
  for_each_piece(text, [&](std::string_view piece) {
    if (const auto entry = renaming.find(piece); entry != renaming.end()) piece = entry->second;
    if (words != nullptr && !piece.empty() && is_name_char(piece[0])) words->emplace(piece);
    result += piece;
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

// The text of each function, by its name. Of two with one name, the first counts.
using Functions = std::map<std::string_view, std::string_view>;

// A function starts at the left margin, and ends with a brace on that line or at the margin.
Functions functions_in(std::string_view file) {
  Functions functions;
  const char* start = nullptr;
  for_each_line(file, [&](std::string_view line) {
    if (line[0] == ' ') return;
    if (line[0] != '}') start = line.data();
    if (!line.ends_with('}')) return;
    const std::string_view text(start, line.data() + line.size());
    const size_t name = text.find(kPrefix);
    functions.emplace(text.substr(name, text.find('(') - name), text);
  });
  return functions;
}

std::string_view find(const Functions& functions, std::string_view name) {
  const auto function = functions.find(name);
  return function == functions.end() ? "" : function->second;
}

// Where the comment `// TITLE.` starts, or else the end of the file.
size_t heading_in(std::string_view file, std::string_view title) {
  return std::min(file.find(fmt::format("// {}.\n", title)), file.size());
}

Functions instructions_of(const Target& target) {
  return functions_in(kInstructions.substr(heading_in(kInstructions, target.name)));
}

// Under --fast-math, those of the last part of helpers.inc take the place of their namesakes.
Functions recipes(bool fuse) {
  Functions functions = functions_in(fuse ? kHelpers.substr(heading_in(kHelpers, "Fused")) : "");
  functions.merge(functions_in(kRecipes));
  return functions;
}

// The twin of a recipe that works in place on an array of vectors, a statement at a time.
std::string interleaved(std::string_view recipe, std::string_view name, int64_t vectors) {
  std::string text = fmt::format("void {}(real *x) {{\n", name);
  Renaming subscripted{{"return", "x[u] ="}, {"x", "x[u]"}};
  for_each_line(recipe, [&](std::string_view line) {
    if (line[0] != ' ') return;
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
  return text + "}";
}

// The vector forms of the recipe uir_sin are uir_vsin and uir_each_sin.
std::string vector_recipe(const Functions& sources, std::string_view name, const Target& target) {
  const auto recipe_after = [&](std::string_view prefix) {
    return name.starts_with(prefix)
               ? find(sources, fmt::format("uir_{}", name.substr(prefix.size())))
               : "";
  };
  const std::string_view recipe = recipe_after("uir_each_");
  return recipe.empty() ? std::string(recipe_after("uir_v"))
                        : interleaved(recipe, name, target.interleaved_vectors());
}

// How far an operand of a product goes: a name, a number, a call or a parenthesis, with any sign.
template <typename Iterator>
Iterator end_of_factor(Iterator at, char opens, char closes) {
  for (int depth = 0; depth > 0 || is_name_char(*at) || *at == '.' || *at == '-' || *at == opens;
       ++at)
    depth += *at == opens ? 1 : *at == closes ? -1 : 0;
  return at;
}

// Writes each `a * b` of a recipe as `uir_fmul(a, b)`.
std::string with_rounded_products(std::string_view recipe) {
  constexpr std::string_view kTimes = " * ";
  std::string text;
  for_each_line(recipe, [&](std::string_view line) { (text += line) += '\n'; });
  for (size_t at = 0; (at = text.find(kTimes)) != std::string::npos;) {
    const auto times = text.begin() + static_cast<ptrdiff_t>(at);
    const auto first = end_of_factor(std::reverse_iterator(times), ')', '(').base();
    const auto last = end_of_factor(times + kTimes.size(), '(', ')');
    text.replace(first, last,
                 fmt::format("uir_fmul({}, {})", std::string(first, times),
                             std::string(times + kTimes.size(), last)));
  }
  return text;
}

Renaming scalar_vocabulary() {
  return {{"real", "float"},
          {"word", "uint32_t"},
          {"splat", ""},
          {"one_if", ""},
          {"fused", "uir_fma"},
          {"pick", "uir_pick"},
          {"bits_of", "uir_bits_of"},
          {"from_bits", "uir_from_bits"}};
}

template <typename Lane>
std::string shuffle_indices(int64_t lanes, Lane source_of) {
  std::vector<Expr> indices(lanes);
  for (int64_t lane = 0; lane < lanes; ++lane) indices[lane] = integer(source_of(lane));
  return list_of(indices);
}

Renaming vector_vocabulary(const Target& target, const Functions& sources) {
  const int64_t n = target.lanes;
  const auto zip = [&](int64_t lane) { return lane / 4 * 4 + lane % 4 / 2 + lane % 2 * n; };
  const auto even = [](int64_t lane) { return lane / 4 * 8 + lane % 4; };
  Renaming renaming{
      {"real", vector_type(DType::F32, n)},
      {"whole", vector_type(DType::I32, n)},
      {"word", fmt::format("u32x{}", n)},
      {"fused", "uir_vfma"},
      {"LANES", std::to_string(n)},
      {"ZIP_LOW", shuffle_indices(n, zip)},
      {"ZIP_HIGH", shuffle_indices(n, [&](int64_t lane) { return zip(lane) + 2; })},
      {"EVERY_OTHER", shuffle_indices(n, [&](int64_t lane) { return 2 * lane + 2 * lane / n; })},
      {"EVEN_BLOCKS", shuffle_indices(n, even)},
      {"ODD_BLOCKS", shuffle_indices(n, [&](int64_t lane) { return even(lane) + 4; })},
  };
  for (const char* word : {"splat", "one_if", "pick", "bits_of", "from_bits"}) {
    renaming[word] = fmt::format("uir_v{}", word);
  }
  for (const auto& [recipe, text] : sources)
    renaming[std::string(recipe)] = fmt::format("uir_v{}", recipe.substr(kPrefix.size()));
  return renaming;
}

// Defines each helper that is needed and that it has the source of, after those that it calls.
struct Definer {
  std::function<std::string(std::string_view name)> source_of;
  Renaming vocabulary;
  std::string_view attribute;
  Needs seen;
  Code code;

  void define(const Needs& wanted) {
    for (const std::string& name : wanted) {
      if (!seen.insert(name).second) continue;
      const std::string source = source_of(name);
      if (source.empty()) continue;
      Needs words;
      const std::string function = renamed(source, vocabulary, &words);
      define(words);
      for_each_line(fmt::format("{}{}", attribute, function),
                    [&](std::string_view line) { code.add(line); });
    }
  }

  Code define_all(Needs& needs) && {
    define(needs);
    needs = std::move(seen);
    return std::move(code);
  }
};

}  // namespace

std::string tuned_name(std::string_view name, const Target& target) {
  return fmt::format("{}_{}", name, target.name);
}

bool is_fusing_helper(std::string_view name) {
  if (!name.starts_with(kPrefix)) return false;
  name.remove_prefix(kPrefix.size());
  const std::optional<Op> op = find_op(name);
  return name == "fma" || name == "step" || (op && is_math(*op));
}

Code scalar_helpers(bool fuse, Needs& needs) {
  Functions functions = functions_in(kHelpers.substr(0, heading_in(kHelpers, "Vectors")));
  functions.merge(recipes(fuse));
  const auto source_of = [&](std::string_view name) { return std::string(find(functions, name)); };
  return Definer{source_of, scalar_vocabulary(), "static inline "}.define_all(needs);
}

Code device_helpers(const Target& target, bool fuse, Needs& needs) {
  Functions functions = functions_in(kDeviceHelpers);
  functions.merge(functions_in(kHelpers.substr(0, heading_in(kHelpers, "Vectors"))));
  const Functions sources = recipes(fuse);
  const auto source_of = [&](std::string_view name) {
    const std::string_view recipe = find(sources, name);
    if (recipe.empty()) return std::string(find(functions, name));
    return target.fuses_unasked ? with_rounded_products(recipe) : std::string(recipe);
  };
  return Definer{source_of, scalar_vocabulary(), "static __device__ inline "}.define_all(needs);
}

Code tuned_scalar_helpers(const Target& target, Needs& needs) {
  Functions functions = instructions_of(target);
  functions.merge(recipes(/*fuse=*/true));
  Renaming vocabulary = scalar_vocabulary();
  vocabulary["fused"] = tuned_name("uir_fma", target);
  std::map<std::string, std::string, std::less<>> twins;
  for (const auto& [name, text] : functions) {
    if (is_fusing_helper(name))
      twins[vocabulary[std::string(name)] = tuned_name(name, target)] = text;
  }
  const auto source_of = [&](std::string_view name) { return twins[std::string(name)]; };
  return Definer{source_of, vocabulary, "UIR_CPU static inline "}.define_all(needs);
}

Code vector_helpers(const Target& target, bool fuse, Needs& needs) {
  const size_t start = heading_in(kHelpers, "Vectors");
  Functions functions = instructions_of(target);
  functions.merge(functions_in(kHelpers.substr(start, heading_in(kHelpers, "Fused") - start)));
  std::erase_if(functions, [](const auto& entry) { return is_fusing_helper(entry.first); });
  const Functions sources = recipes(fuse);
  const auto source_of = [&](std::string_view name) {
    const std::string_view helper = find(functions, name);
    return helper.empty() ? vector_recipe(sources, name, target) : std::string(helper);
  };
  return Definer{source_of, vector_vocabulary(target, sources), "UIR_INLINE "}.define_all(needs);
}

}  // namespace uir::emit
