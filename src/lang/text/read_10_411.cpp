// The 10-411 dialect's grammar. Lines mean nothing; after a fault, the next `%name =` starts
// afresh:
//
//   binding = definition atom | definition op atom* attribute*
//   atom    = reference | literal | "[" atom* "]"
#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "lang/text/source_builder.h"
#include "lang/text/words.h"

namespace uir {
namespace {

// Lists are read by recursion. This is as deep as a file within week 1's byte budget can go.
constexpr size_t kDeepestList = 2048;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
bool is_visible(char c) { return c >= '!' && c <= '~'; }
bool ends_word(char c) { return is_blank(c) || c == '[' || c == ']' || c == '#' || c == '%'; }

// The key of a word that is an attribute, or "".
std::string_view key_of(std::string_view word) {
  const std::string_view key = word.substr(0, word.find('='));
  const auto is_key_char = [](char c) { return is_lower(c) || is_digit(c) || c == '_'; };
  const bool is_key = !key.empty() && !is_digit(key[0]) && std::ranges::all_of(key, is_key_char);
  return is_key && key.size() < word.size() ? key : "";
}

struct Token {
  enum class Kind : uint8_t { Definition, Reference, Open, Close, Word, End };

  Kind kind = Kind::End;
  std::string_view text;  // a definition's stops before the =
  uint32_t line = 1;
  std::string_view comment_before;  // the first since the previous token
  uint32_t end = 0;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next() {
    const std::string_view comment = skip_blanks_and_comments();
    const size_t begin = at_;
    Token token{Token::Kind::End, text_.substr(begin), line_, comment};
    if (at_ == text_.size()) return token;
    token.kind = scan();
    token.text = text_.substr(begin, at_ - begin);
    token.end = at_;
    if (token.kind == Token::Kind::Reference && take_equals()) {
      token.kind = Token::Kind::Definition;
      token.end = at_;
    }
    return token;
  }

 private:
  template <typename Predicate>
  void skip_while(Predicate holds) {
    for (; at_ < text_.size() && holds(text_[at_]); ++at_) line_ += text_[at_] == '\n' ? 1 : 0;
  }

  std::string_view skip_blanks_and_comments() {
    std::string_view first;
    for (skip_while(is_blank); at_ < text_.size() && text_[at_] == '#'; skip_while(is_blank)) {
      const std::string_view comment = text_.substr(at_, text_.find('\n', at_) - at_);
      if (first.empty()) first = comment;
      at_ += comment.size();
    }
    return first;
  }

  Token::Kind scan() {
    const bool is_url = text_.substr(at_).starts_with("url=https://");
    switch (text_[at_++]) {
      case '[': return Token::Kind::Open;
      case ']': return Token::Kind::Close;
      case '%': skip_while(is_name_char); return Token::Kind::Reference;
      default:  // any other character
        skip_while([is_url](char c) { return is_url ? !is_blank(c) : !ends_word(c); });
        return Token::Kind::Word;
    }
  }

  bool take_equals() {
    skip_while(is_blank);
    // No statement can start `%a ==`, and it is better reported as a comparison.
    const std::string_view rest = text_.substr(at_);
    if (!rest.starts_with('=') || rest.starts_with("==")) return false;
    ++at_;
    return true;
  }

  std::string_view text_;
  size_t at_ = 0;
  uint32_t line_ = 1;
};

class BindingReader {
 public:
  explicit BindingReader(SourceBuilder& builder)
      : builder_(builder), lexer_(builder.source().text), token_(lexer_.next()) {}

  void file() {
    if (token_.kind == Kind::End) {
      builder_.begin(token_.text, token_.text, token_.line);
      fail(token_.text, rule::kDialects, "a 10-411 program has at least one statement");
      builder_.end(builder_.span_of(token_.text).end, "");
    }
    while (token_.kind != Kind::End && !builder_.should_stop()) binding();
  }

 private:
  using Kind = Token::Kind;

  bool binding_is_over() const {
    return token_.kind == Kind::Definition || token_.kind == Kind::End;
  }

  std::string_view take() {
    const std::string_view text = token_.text;
    last_end_ = token_.end;
    token_ = lexer_.next();
    if (!std::ranges::all_of(text, is_visible)) {
      fail(text, rule::kText, "outside comments, only printable ASCII is allowed");
    }
    return text;
  }

  void fail(std::string_view word, std::string_view broken_rule, const std::string& message,
            const std::string& help = "") {
    builder_.fail(builder_.span_of(word), broken_rule, message, help);
  }

  void binding() {
    const bool is_named = token_.kind == Kind::Definition && token_.text.size() > 1;
    builder_.begin(token_.text,
                   token_.text.substr(1, token_.text.starts_with('%') ? std::string_view::npos : 0),
                   token_.line);
    const std::string_view first = take();
    if (!is_named) {
      fail(first, rule::kText, "a statement starts with `%name =`");
    } else if (binding_is_over()) {
      fail(first, rule::kText, "an op or an operand is missing after the =");
    } else if (token_.kind == Kind::Word && !is_literal(token_.text)) {
      operation();
    } else {
      alias();
    }
    while (!binding_is_over()) take();
    builder_.end(last_end_, token_.comment_before);
  }

  static bool is_literal(std::string_view word) {
    return parse_literal(word, Dialect::Cmu10411).status != ParsedLiteral::Status::NotALiteral;
  }

  void operation() {
    builder_.set_op(take());
    while (!binding_is_over()) {
      if (token_.kind == Kind::Word && !key_of(token_.text).empty()) {
        attribute();
      } else {
        builder_.add_operand(atom(0));
      }
    }
  }

  // A name for a list is a stack, since the two make the same node.
  void alias() {
    if (token_.kind == Kind::Open) {
      builder_.set_op(Op::Stack);
      builder_.operands() = elements(0);
    } else {
      builder_.set_op(Op::Const);
      builder_.add_operand(atom(0));
    }
    if (binding_is_over()) return;
    fail(token_.text, rule::kText, "a statement without an op has exactly one operand",
         "the op comes first, as in `%sum = add %a %b`");
  }

  void attribute() {
    const std::string_view word = take();
    const std::string_view key = key_of(word);
    const std::string_view value = word.substr(key.size() + 1);
    builder_.add_attribute(key, {.span = builder_.span_of(value)});
    if (value.empty()) {
      fail(word, rule::kAttributes, "an attribute is `key=value`, with no spaces around the =");
    }
  }

  Atom atom(size_t depth) {
    if (token_.kind == Kind::Reference) return builder_.reference(take());
    if (token_.kind == Kind::Word) return builder_.literal(take());
    if (token_.kind == Kind::Close) {
      fail(take(), rule::kText, "this ] has no [");
      return {};
    }
    const uint32_t begin = builder_.span_of(token_.text).begin;
    const std::vector<Atom> inside = elements(depth);
    return builder_.list(inside, {begin, last_end_});
  }

  std::vector<Atom> elements(size_t depth) {
    const std::string_view open = take();
    std::vector<Atom> inside;
    if (depth == kDeepestList) {
      fail(open, rule::kLimits, fmt::format("lists nest past the limit of {}", kDeepestList));
      return inside;
    }
    while (!binding_is_over() && token_.kind != Kind::Close) inside.push_back(atom(depth + 1));
    if (binding_is_over()) {
      fail(open, rule::kText, "this [ has no ]");
    } else {
      take();
    }
    return inside;
  }

  SourceBuilder& builder_;
  Lexer lexer_;
  Token token_;
  uint32_t last_end_ = 0;
};

}  // namespace

void read_10_411(SourceBuilder& builder) { BindingReader(builder).file(); }

}  // namespace uir
