// The classic dialect's grammar. A line holds at most one statement, so each line starts afresh:
//
//   statement = "%" name "=" op operand* attribute*
//   operand   = "%" name | literal
//   attribute = key "=" word | key "=[" literal* "]"
#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "ir/evaluate.h"
#include "lang/text/common_mistakes.h"
#include "lang/text/source_builder.h"
#include "lang/text/words.h"

namespace uir {
namespace {

constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t'; };

template <typename Predicate>
std::string_view take_while(std::string_view& rest, Predicate holds) {
  const std::string_view taken =
      rest.substr(0, std::ranges::find_if_not(rest, holds) - rest.begin());
  rest.remove_prefix(taken.size());
  return taken;
}

std::string_view take_word(std::string_view& rest) {
  take_while(rest, is_blank);
  return take_while(rest, [](char c) { return !is_blank(c); });
}

class ClassicReader {
 public:
  explicit ClassicReader(SourceBuilder& builder) : builder_(builder) {}

  void line(std::string_view text, uint32_t number) {
    while (text.ends_with('\r')) text.remove_suffix(1);
    rest_ = text.substr(0, text.find('#'));
    const std::string_view comment = text.substr(rest_.size());
    take_while(rest_, is_blank);
    while (!rest_.empty() && is_blank(rest_.back())) rest_.remove_suffix(1);
    if (rest_.empty()) return;

    const uint32_t end = builder_.span_of(rest_).end;
    if (definition(number)) right_side();
    builder_.end(end, comment);
  }

 private:
  bool definition(uint32_t number) {
    const std::string_view whole = rest_;
    const bool has_percent = rest_.starts_with('%');
    if (has_percent) rest_.remove_prefix(1);
    const std::string_view name = take_while(rest_, [](char c) { return is_name_char(c); });
    take_while(rest_, is_blank);
    const bool has_equals = rest_.starts_with('=');
    builder_.begin(whole, has_percent || has_equals ? name : name.substr(0, 0), number);
    if (has_percent && has_equals && !name.empty()) {
      rest_.remove_prefix(1);
      return true;
    }
    std::string help;
    if (has_equals && !name.empty()) help = advice_on_operand(name, Dialect::Classic);
    if (!has_percent && find_op(name))
      help = "every statement has a name, even a store or an assert";
    builder_.fail(builder_.span_of(whole), rule::kText,
                  "a statement has the form `%name = op operand... key=value...`", help);
    return false;
  }

  void right_side() {
    const std::string_view op = take_word(rest_);
    if (op.empty()) {
      builder_.fail(builder_.span_of(op), rule::kText, "an op is missing after the =");
      return;
    }
    builder_.set_op(op);
    if (op.starts_with('%') || op.starts_with('[')) return;
    while (!rest_.empty()) operand_or_attribute(take_word(rest_));
    if (builder_.is_broken()) return;
    if (builder_.op() == Op::Const) constant(op);
  }

  void operand_or_attribute(std::string_view word) {
    const size_t equals = word.find('=');
    if (equals != std::string_view::npos) {
      attribute(word.substr(0, equals), word.substr(equals + 1));
    } else if (equals_is_next()) {
      blanks_around_equals(word);
    } else if (word.starts_with('%')) {
      builder_.add_operand(builder_.reference(word));
    } else {
      const bool is_count = builder_.op() == Op::Param || is_storage(builder_.op());
      builder_.add_operand(is_count ? unsigned_literal(word) : builder_.literal(word));
    }
  }

  bool equals_is_next() {
    take_while(rest_, is_blank);
    return rest_.starts_with('=');
  }

  void blanks_around_equals(std::string_view word) {
    builder_.fail(builder_.span_of(word), rule::kAttributes,
                  "an attribute is `key=value`, with no spaces around the =");
  }

  void attribute(std::string_view key, std::string_view value) {
    if (value.empty()) {
      blanks_around_equals(key);
    } else if (value.starts_with('[')) {
      rest_ = {value.data(), static_cast<size_t>(rest_.data() + rest_.size() - value.data())};
      builder_.add_attribute(key, list(key != spelling(Key::Data)));
    } else {
      builder_.add_attribute(key, {.span = builder_.span_of(value)});
    }
  }

  Atom list(bool is_of_counts) {
    const size_t close = rest_.find(']');
    const std::string_view whole = rest_.substr(0, std::min(close, rest_.size()) + 1);
    rest_.remove_prefix(whole.size());
    elements_.clear();
    if (close == std::string_view::npos) {
      builder_.fail(builder_.span_of(whole), rule::kAttributes, "this list has no ] on its line");
    } else {
      std::string_view inside = whole.substr(1, close - 1);
      for (auto word = take_word(inside); !word.empty(); word = take_word(inside)) {
        elements_.push_back(is_of_counts ? unsigned_literal(word) : builder_.literal(word));
      }
    }
    return builder_.list(elements_, builder_.span_of(whole));
  }

  // Sizes, slots and axes are plain digits.
  Atom unsigned_literal(std::string_view word) {
    if (!is_digits(word)) {
      const bool has_comma = word.find(',') != std::string_view::npos;
      builder_.fail(builder_.span_of(word), rule::kLiterals,
                    fmt::format("only digits can stand here, not `{}`", printable(word)),
                    has_comma ? advice_on_operand(word, Dialect::Classic) : "");
    } else if (parse_literal(word, Dialect::Classic).status != ParsedLiteral::Status::Fine) {
      builder_.fail(builder_.span_of(word), rule::kLimits,
                    fmt::format("{} is past the limit of {} for a size or a param's slot",
                                printable(word), INT32_MAX));
    }
    return builder_.literal(word);
  }

  // `const 1 dtype=f32` is only a spelling of `const 1.0`.
  void constant(std::string_view op) {
    std::vector<Atom>& operands = builder_.operands();
    if (operands.size() != 1 || operands[0].kind != Atom::Kind::Literal) {
      builder_.fail(builder_.span_of(op), rule::kLiterals, "const takes exactly one literal");
      return;
    }
    if (builder_.attributes().empty()) return;
    const Span span = builder_.attributes()[0].span;
    const std::string_view word = builder_.source().at(span);
    const std::optional<DType> dtype = parse_dtype(word);
    builder_.attributes().clear();
    if (!dtype) {
      builder_.fail(span, rule::kAttributes, not_a_dtype(word), advice_on_dtype(word));
    } else if (dtype == DType::I8) {
      builder_.fail(span, rule::kLiterals, "there is no i8 literal", "use `cast` for one");
    } else if (operands[0].dtype == DType::F32 && *dtype != DType::F32) {
      builder_.fail(span, rule::kLiterals,
                    fmt::format("const does not convert a float literal to {}", word),
                    "use `cast` for that");
    } else if (const auto value = evaluate(Op::Cast, *dtype, operands[0].literal())) {
      operands[0].dtype = value->dtype;
      operands[0].value = value->bits;
    }
  }

  SourceBuilder& builder_;
  std::string_view rest_;  // of the statement
  std::vector<Atom> elements_;
};

}  // namespace

void read_classic(SourceBuilder& builder) {
  ClassicReader reader(builder);
  std::string_view rest = builder.source().text;
  for (uint32_t number = 1; !rest.empty() && !builder.should_stop(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    reader.line(line, number);
  }
}

}  // namespace uir
