#include "lang/text/common_mistakes.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include "lang/text/diagnostic.h"
#include "lang/text/words.h"

namespace uir {
namespace {

struct Mistake {
  std::string_view words;  // each with a space on both sides
  std::string_view advice;
};

constexpr auto kOpMistakes = std::to_array<Mistake>({
    {" min minimum ", "there is no min: compare with `cmplt`, then pick with `where`"},
    {" sum mean ", "sum with `reduce X op=add`"},
    {" prod ", "multiply the elements with `reduce X op=mul`"},
    {" maximum ", "the op is `max`"},
    {" multiply ", "the op is `mul`"},
    {" subtract ", "the op is `sub`"},
    {" divide ", "the op is `div` for i32, and `fdiv` for f32"},
    {" dot ", "the op is `matmul`"},
    {" transpose ", "the op is `permute`"},
    {" broadcast broadcast_to ", "the op is `expand`"},
    {" astype ", "the op is `cast`"},
    {" slice ", "the op is `shrink`"},
    {" select ", "the op is `where`"},
    {" abs ", "there is no abs: take the `max` of x and `neg x`"},
    {" lt less ", "the op is `cmplt`"},
    {" gt cmpgt greater ", "there is only `cmplt`: swap the operands"},
    {" eq equal ", "the op is `cmpeq`"},
    {" not ", "for not, use `xor X true`"},
    {" and ", "for and, use `where A B false`"},
    {" or ", "for or, use `where A true B`"},
    {" grad ", "the op is `gradient`"},
});

constexpr auto kDTypeMistakes = std::to_array<Mistake>({
    {" float float32 float64 double f64 f16 ", "the only float type is f32"},
    {" int int32 int64 i64 u32 ", "the only integer type is i32"},
});

constexpr auto kKeywordMistakes = std::to_array<Mistake>({
    {" // /* ", "a comment starts with #"},
    {" for while do ", "a loop is `%i = range N`, its stores, and then `%loop = end STORE... %i`"},
    {" if elif else switch ", "there are no branches: compute both values, and pick with `where`"},
    {" def lambda void ",
     "a function is any value that depends on a `param`: apply it with `call`"},
    {" return ", "nothing is returned: `store` a result in a buffer, or name it %out"},
    {" print printf ", "to see a value, run the program with `--show %NAME`"},
    {" int float double bool auto let var ", "nothing is declared: start the line with `%name =`"},
});

std::string look_up(std::span<const Mistake> mistakes, std::string_view word) {
  const std::string padded = fmt::format(" {} ", word);
  for (const Mistake& mistake : mistakes) {
    if (mistake.words.find(padded) != std::string_view::npos) return std::string(mistake.advice);
  }
  return "";
}

std::string lowered(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string did_you_mean(std::string_view word, std::string_view suffix = "") {
  return word.empty() ? "" : fmt::format("did you mean `{}{}`?", word, suffix);
}

bool is_literal(std::string_view word, Dialect dialect) {
  return parse_literal(word, dialect).status == ParsedLiteral::Status::Fine;
}

}  // namespace

std::string advice_on_op(std::string_view word, const Header& header) {
  if (is_literal(word, header.dialect)) return fmt::format("write `const {}`", word);
  if (word.starts_with('%')) return "classic has no aliases: use the first name";
  if (word.starts_with('[')) return "make a vector with `stack A B ...`";
  const std::string lower = lowered(word);
  if (std::string advice = look_up(kOpMistakes, lower); !advice.empty()) return advice;
  NearestWord nearest(lower);
  for (const OpInfo& op : all_ops()) {
    if (!op.spelling.empty() && has_op(header, op.op)) nearest.offer(op.spelling);
  }
  return did_you_mean(nearest.best());
}

std::string advice_on_key(std::string_view word, Op op, Dialect dialect) {
  const bool is_classic = dialect == Dialect::Classic;
  if (op == Op::Reduce && (word == "axis" || word == "axes" || word == "dim")) {
    return fmt::format(
        "reduce folds the leading axes: bring yours to the front first, as in `permute X {}[1 0]`",
        is_classic ? "order=" : "");
  }
  if (!is_classic && list_key(op) != Key::None && word == spelling(list_key(op))) {
    return "in 10-411 the list is an operand, with no key before it";
  }
  NearestWord nearest(word);
  std::string all;
  for (const Key key : keys_of(op, dialect)) {
    nearest.offer(spelling(key));
    all += fmt::format(" {}=", spelling(key));
  }
  if (!nearest.best().empty()) return did_you_mean(nearest.best(), "=");
  return all.empty() ? "it takes no attributes" : "it takes" + all;
}

std::string advice_on_operand(std::string_view word, Dialect dialect) {
  if (word.find(',') != std::string_view::npos) return "spaces separate things, not commas";
  if (word.starts_with('(')) return "expressions do not nest: give this one a line of its own";
  if (word.starts_with('[')) return "make a vector on a line of its own, with `stack A B ...`";
  if (word.starts_with("0x") && dialect == Dialect::Classic) return "classic has no hex literals";
  if (const std::string meant = literal_meant(word, dialect); !meant.empty()) {
    return did_you_mean(meant);
  }
  if (word.ends_with(';')) return "a statement does not end with a semicolon";
  if (!std::ranges::all_of(word, is_name_char) || is_digit(word.front())) return "";
  return fmt::format("a name starts with %, as in `%{}`", word.substr(0, 60));
}

std::string advice_on_dtype(std::string_view word) { return look_up(kDTypeMistakes, word); }

std::string advice_on_keyword(std::string_view first_word) {
  return look_up(kKeywordMistakes, first_word);
}

std::string literal_meant(std::string_view word, Dialect dialect) {
  std::string plain = lowered(word.substr(word.starts_with('+') ? 1 : 0));
  if (is_literal(plain, dialect)) return plain;
  if (plain.ends_with(';') || plain.ends_with('f')) plain.pop_back();
  return is_literal(plain, dialect) ? plain : "";
}

std::string not_a_dtype(std::string_view word) {
  return fmt::format("the dtypes are bool, i32 and f32, not `{}`", printable(word));
}

std::string needs_gpu_week(std::string_view feature) {
  return fmt::format("{} belongs to the course's GPU weeks: it needs --week=8 or later", feature);
}

}  // namespace uir
