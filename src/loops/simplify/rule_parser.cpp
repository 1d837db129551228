// Reads .rules text by recursive descent, one line at a time:
//
//   rule       = NAME [ "[" tag { "," tag } "]" ] ":" term "=>" term [ "if" condition { "," ... } ]
//   term       = literal | [ "#" ] WORD [ ":" dtypes ] | "(" OP [ ":" dtype ] { term } ")"
//   condition  = WORD "(" sum ")" | sum comparison sum { comparison sum }
//   sum        = product { ( "+" | "-" ) product }
//   product    = factor { ( "*" | "/" | "%" ) factor }
//   factor     = literal | [ "#" ] WORD | "-" factor | "(" sum ")"
#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "lang/text/diagnostic.h"
#include "lang/text/words.h"
#include "loops/simplify/rule.h"

namespace uir {
namespace {

// These bound the recursion here, the backtracking in a match and the typings of a rule.
constexpr size_t kMaxLineBytes = 1000;
constexpr size_t kMaxPatternOps = 16;
constexpr size_t kMaxVariables = 10;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string elementwise_op_names() {
  std::string names;
  for (const OpInfo& op : all_ops()) {
    if (is_elementwise(op.op) && rule_op(op.op) == op.op) names.append(" ").append(op.spelling);
  }
  return names;
}

class RuleParser {
 public:
  explicit RuleParser(std::string_view line) : line_(line) {}

  // A `#` that touches a name is a constant. Any other starts a comment.
  bool at_end() {
    skip_blanks();
    return peek() == '\0' ? at_ == line_.size() : peek() == '#' && !is_name_char(peek(1));
  }
  bool has_no_rule() { return at_end() || peek() == '#'; }

  Rule rule() {
    if (line_.size() > kMaxLineBytes) {
      fail(fmt::format("a rule may be at most {} bytes long", kMaxLineBytes));
    }
    rule_.name = name();
    if (rule_.name.empty()) fail("expected the rule's name");
    if (accept("[")) tags();
    expect(":", "after the rule's name");
    skip_blanks();
    const size_t start = at_;
    rule_.pattern = term();
    if (rule_.pattern.kind != Term::Kind::Operation) fail_at(start, "a pattern starts with an op");
    in_pattern_ = false;
    expect("=>", "after the pattern");
    rule_.replacement = term();
    if (accept("if")) guard();
    rule_.text = text_since(start);
    if (!at_end()) fail("expected the end of the rule; a guard starts with `if`");
    return std::move(rule_);
  }

 private:
  // Marks the word that starts there.
  [[noreturn]] void fail_at(size_t start, const std::string& message, std::string help = "") const {
    size_t end = start;
    while (end < line_.size() && is_name_char(line_[end])) ++end;
    throw BadRule(line_.substr(start, end - start), message, std::move(help));
  }
  [[noreturn]] void fail(const std::string& message) const { fail_at(at_, message); }

  char peek(size_t ahead = 0) const {
    return at_ + ahead < line_.size() ? line_[at_ + ahead] : '\0';
  }
  void skip_blanks() {
    while (is_blank(peek())) ++at_;
  }
  bool accept(std::string_view token) {
    skip_blanks();
    if (!line_.substr(at_).starts_with(token)) return false;
    if (is_name_char(token.back()) && is_name_char(peek(token.size()))) return false;
    at_ += token.size();
    return true;
  }
  void expect(std::string_view token, std::string_view where) {
    if (!accept(token)) fail(fmt::format("expected `{}` {}", token, where));
  }
  std::string_view text_since(size_t start) const {
    std::string_view text = line_.substr(start, at_ - start);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
  }
  template <typename Predicate>
  std::string_view run_of(Predicate belongs) {
    skip_blanks();
    const size_t start = at_;
    while (belongs(peek())) ++at_;
    return text_since(start);
  }
  std::string_view word() { return run_of(is_name_char); }
  std::string_view name() {
    return run_of([](char c) { return is_name_char(c) || c == '-'; });
  }

  void tags() {
    do {
      const std::string_view tag = name();
      if (tag == "unproved") {
        rule_.is_unproved = true;
      } else if (!rule_.dialect && (tag == "classic" || tag == "10-411")) {
        rule_.dialect = tag == "classic" ? Dialect::Classic : Dialect::Cmu10411;
      } else {
        fail_at(at_ - tag.size(), "the tags are `unproved`, and one of `classic` and `10-411`");
      }
    } while (accept(","));
    expect("]", "after the tags");
  }

  DType dtype() {
    for (DType candidate : {DType::I32, DType::F32, DType::Bool}) {
      if (accept(spelling(candidate))) return candidate;
    }
    fail("expected i32, f32 or bool");
  }

  std::optional<Scalar> literal() {
    skip_blanks();
    size_t length = peek() == '-' ? 1 : 0;
    const bool is_number = is_digit(peek(length));
    const auto continues = [&] {
      const bool signs_exponent = peek(length) == '-' || peek(length) == '+';
      if (signs_exponent) return is_number && peek(length - 1) == 'e';
      return is_name_char(peek(length)) || peek(length) == '.';
    };
    while (continues()) ++length;
    const ParsedLiteral parsed = parse_literal(line_.substr(at_, length), Dialect::Classic);
    if (parsed.status == ParsedLiteral::Status::OutOfRange) fail("this does not fit in i32");
    if (parsed.status == ParsedLiteral::Status::NotALiteral) {
      if (is_number) fail("this is not a number");
      return std::nullopt;
    }
    at_ += length;
    return parsed.value;
  }

  size_t variable() {
    const bool is_constant = accept("#");
    const std::string_view spelled = word();
    const size_t start = at_ - spelled.size();
    if (spelled.empty()) fail("expected a variable, a literal or `(`");
    std::vector<Variable>& known = rule_.variables;
    const size_t index = std::ranges::find(known, spelled, &Variable::name) - known.begin();
    if (index == known.size()) {
      if (!in_pattern_) fail_at(start, fmt::format("`{}` is not in the pattern", spelled));
      if (index == kMaxVariables) {
        fail_at(start, fmt::format("a rule may have at most {} variables", kMaxVariables));
      }
      known.push_back({std::string(spelled), is_constant});
    }
    if (is_constant && !known[index].is_constant) {
      fail_at(start, fmt::format("`{}` is not a constant where it first appears", spelled));
    }
    return index;
  }

  Term term() {
    if (accept("(")) return operation();
    if (const std::optional<Scalar> value = literal()) return {.literal = *value};
    Term result{.kind = Term::Kind::Variable, .variable = variable()};
    if (in_pattern_ && accept(":")) {
      DTypes dtypes = only(dtype());
      while (accept("|")) dtypes |= only(dtype());
      rule_.variables[result.variable].dtypes &= dtypes;
    }
    return result;
  }

  Term operation() {
    const std::string_view spelled = word();
    const size_t start = at_ - spelled.size();
    const std::optional<Op> op = find_op(spelled);
    if (!op || !is_elementwise(*op)) {
      const bool is_sugar = op && info(*op).op_class == OpClass::Sugar;
      fail_at(start,
              is_sugar ? fmt::format("`{}` is sugar, and rules see only its expansion", spelled)
                       : fmt::format("`{}` is not an elementwise op", printable(spelled)),
              "a rule can use" + elementwise_op_names());
    }
    const int arity = info(*op).arity;
    if (in_pattern_ && ++pattern_ops_ > kMaxPatternOps) {
      fail_at(start, fmt::format("a pattern may have at most {} ops", kMaxPatternOps));
    }
    Term result{.kind = Term::Kind::Operation, .op = *op};
    if (*op == Op::Cast || *op == Op::Bitcast) {
      expect(":", fmt::format("and a dtype, as in ({}:i32 x)", spelled));
      result.target = dtype();
    }
    while (!accept(")")) {
      if (at_end() || peek() == '=') fail("expected `)`");
      result.operands.push_back(term());
    }
    if (std::ssize(result.operands) != arity) {
      fail_at(start, fmt::format("`{}` takes {} operand{}, not {}", spelled, arity,
                                 arity == 1 ? "" : "s", result.operands.size()));
    }
    return result;
  }

  void guard() {
    do {
      skip_blanks();
      const size_t start = at_;
      if (accept("no_wrap")) {
        predicate(Condition::Kind::NoWrap, start);
      } else if (accept("power_of_two")) {
        predicate(Condition::Kind::PowerOfTwo, start);
      } else {
        comparisons();
      }
    } while (accept(","));
  }

  void predicate(Condition::Kind kind, size_t start) {
    expect("(", "after the name of a test");
    Formula operand = sum();
    expect(")", "after its operand");
    rule_.guard.push_back({kind, {std::move(operand)}, std::string(text_since(start))});
  }

  // `a <= b < c` is two conditions.
  void comparisons() {
    struct Comparison {
      std::string_view token;
      Condition::Kind kind;
      bool is_mirrored;
    };
    using enum Condition::Kind;
    static constexpr auto kComparisons = std::to_array<Comparison>({{"<=", AtMost, false},
                                                                    {">=", AtMost, true},
                                                                    {"<", Less, false},
                                                                    {">", Less, true},
                                                                    {"==", Equal, false},
                                                                    {"!=", Unequal, false}});
    size_t start = at_;
    Formula left = sum();
    for (bool is_first = true;; is_first = false) {
      const auto* found = std::ranges::find_if(
          kComparisons, [&](const Comparison& comparison) { return accept(comparison.token); });
      if (found == kComparisons.end()) {
        if (is_first) fail("expected one of < <= > >= == !=");
        return;
      }
      skip_blanks();
      const size_t middle = at_;
      Formula right = sum();
      Condition condition{found->kind, {left, right}, std::string(text_since(start))};
      if (found->is_mirrored) std::swap(condition.operands[0], condition.operands[1]);
      rule_.guard.push_back(std::move(condition));
      left = std::move(right);
      start = middle;
    }
  }

  static Formula combine(Formula::Kind kind, Formula left, Formula right) {
    Formula result{.kind = kind};
    result.operands.push_back(std::move(left));
    result.operands.push_back(std::move(right));
    return result;
  }

  Formula sum() {
    Formula left = product();
    while (accept("+") || accept("-")) {
      const auto kind = line_[at_ - 1] == '+' ? Formula::Kind::Add : Formula::Kind::Subtract;
      left = combine(kind, std::move(left), product());
    }
    return left;
  }

  Formula product() {
    using enum Formula::Kind;
    Formula left = factor();
    while (accept("*") || accept("/") || accept("%")) {
      const char sign = line_[at_ - 1];
      const Formula::Kind division = sign == '/' ? Divide : Remainder;
      left = combine(sign == '*' ? Multiply : division, std::move(left), factor());
    }
    return left;
  }

  Formula factor() {
    if (const std::optional<Scalar> value = literal()) return {.literal = *value};
    if (accept("-")) return combine(Formula::Kind::Subtract, {.literal = Scalar::of(0)}, factor());
    if (!accept("(")) return {.kind = Formula::Kind::Variable, .variable = variable()};
    Formula inner = sum();
    expect(")", "to close the parenthesis");
    return inner;
  }

  std::string_view line_;
  size_t at_ = 0;
  Rule rule_;
  bool in_pattern_ = true;
  size_t pattern_ops_ = 0;
};

}  // namespace

std::optional<Rule> parse_rule(std::string_view line) {
  RuleParser parser(line);
  if (parser.has_no_rule()) return std::nullopt;
  return parser.rule();
}

}  // namespace uir
