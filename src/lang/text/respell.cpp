// A parser by recursive descent, which writes a statement for each operator or call that it reads:
//
//   line       = name [operator] "=" expression [";"]
//   expression = binary ["?" expression ":" expression | "if" binary "else" expression]
//   unary      = ("-" | "!" | "~" | "not" | "(" type ")") unary | primary ("[" ... "]" | "." call)*
//   primary    = name | literal | "(" expression ")" | "[" ... "]" | op arguments | op "(" ... ")"
#include "lang/text/respell.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "lang/text/common_mistakes.h"
#include "lang/text/foreign_tokens.h"
#include "lang/text/operator_steps.h"
#include "lang/text/words.h"

namespace uir {
namespace {

struct NotUnderstood : std::exception {};

bool is_word(std::string_view text) {
  return !text.empty() && is_name_char(text[0]) && !is_digit(text[0]);
}
bool is_name(std::string_view text) { return text.size() > 1 && text[0] == '%'; }

std::string_view dtype_called(std::string_view word) {
  if (word == "float" || word == "float32" || word == "f32") return "f32";
  if (word == "int" || word == "int32" || word == "int32_t" || word == "i32") return "i32";
  return word == "bool" ? word : "";
}

struct Arguments {
  std::vector<std::string> operands;
  std::optional<std::string> list;  // the op's shape, order, pads or data
  std::string attributes;
};

class Respeller {
 public:
  Respeller(std::string_view line, const Header& header)
      : header_(header), tokens_(foreign_tokens(line)), steps_(header) {}

  std::optional<Respelling> line(const std::function<bool(std::string_view)>& is_name_taken) {
    if (!is_name(peek()) && !is_word(peek())) return std::nullopt;
    const std::string name(take().substr(is_name(tokens_[0].text) ? 1 : 0));
    const bool is_update = precedence_of(peek()) > 0 && peek(1) == "=";
    const std::string_view sign = is_update ? take() : "";
    if (is_update) blame(sign, fmt::format("there is no `{}=`: a name keeps its value", sign));
    expect("=");
    const std::string value = expression();
    if (is_update) steps_.infix(sign, "%" + name, value);
    accept(";");
    if (!peek().empty() || found_.fault.empty() || steps_.size() == 0) return std::nullopt;

    std::vector<std::string> names;
    for (int n = 1; names.size() < steps_.size() - (is_update ? 0 : 1); ++n) {
      std::string next = fmt::format("{}_{}", name, n);
      if (!is_name_taken(next)) names.push_back(std::move(next));
    }
    names.push_back(name);
    found_.statements = steps_.statements(names);
    found_.caveat = steps_.caveat();
    return found_;
  }

 private:
  const ForeignToken& token(size_t ahead) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  std::string_view peek(size_t ahead = 0) const { return token(ahead).text; }
  bool touches(std::string_view text) const { return peek() == text && !token(0).follows_blank; }

  std::string_view take() {
    if (peek().empty()) throw NotUnderstood();
    return tokens_[at_++].text;
  }
  bool accept(std::string_view text) { return peek() == text && !take().empty(); }
  void expect(std::string_view text) {
    if (!accept(text)) throw NotUnderstood();
  }

  void blame(std::string_view word, std::string fault) {
    if (found_.fault.empty()) found_ = {word, std::move(fault)};
  }
  std::string_view take_operator() {
    blame(peek(), fmt::format("there is no operator `{}`: a statement names its op first", peek()));
    return take();
  }

  std::string expression() {
    std::string first = binary(1);
    if (peek() != "?" && peek() != "if") return first;
    const bool is_test_first = take_operator() == "?";
    std::string second = expression();
    expect(is_test_first ? ":" : "else");
    if (!is_test_first) std::swap(first, second);
    return steps_.add(fmt::format("where {} {} {}", first, second, expression()));
  }

  // In `add %x -1`, the sign starts the next operand.
  bool is_sign_of_operand() const {
    return is_in_arguments_ && peek() == "-" && token(0).follows_blank && !token(1).follows_blank;
  }

  std::string binary(int least) {
    std::string left = unary();
    while (precedence_of(peek()) >= least && !is_sign_of_operand()) {
      const std::string_view sign = take_operator();
      left = steps_.infix(sign, left, binary(precedence_of(sign) + (sign == "**" ? 0 : 1)));
    }
    return left;
  }

  std::string unary() {
    if (peek() == "-" && peek(2) != "**") {
      if (std::string literal = literal_meant("-" + std::string(peek(1)), header_.dialect);
          !literal.empty()) {
        at_ += 2;
        return literal;
      }
      if (!literal_meant(peek(1), header_.dialect).empty()) throw NotUnderstood();  // -nan
    }
    if (peek() == "-" || peek() == "!" || peek() == "~" || peek() == "not") {
      const std::string_view sign = take_operator();
      return steps_.prefix(sign, binary(precedence_of(sign == "not" ? "<" : "**")));
    }
    if (peek() == "(" && peek(2) == ")" && !dtype_called(peek(1)).empty()) {
      const std::string_view type = peek(1);
      at_ += 3;
      return cast(type);
    }
    return postfix(primary());
  }

  std::string cast(std::string_view type) {
    blame(type, "a conversion is the op `cast`");
    return steps_.add(fmt::format("cast {} dtype={}", unary(), dtype_called(type)));
  }

  std::string postfix(std::string value) {
    while (touches("[") || touches(".")) {
      if (touches("[")) {
        blame(take(),
              "there are no subscripts: `index` picks from a value, and `shrink` from memory");
        value = steps_.add(fmt::format("index {} {}", value, items("]")));
      } else {
        blame(take(), "there are no methods: the op comes first");
        value = operation({.operands = {value}});
      }
    }
    return value;
  }

  std::string primary() {
    if (peek() == "(") {
      blame(take(), "expressions do not nest: each op has a statement of its own");
      const bool was_in_arguments = std::exchange(is_in_arguments_, false);
      std::string value = expression();
      is_in_arguments_ = was_in_arguments;
      expect(")");
      return value;
    }
    if (accept("[")) return steps_.add("stack " + items("]"));
    if (peek(1) == "." && (peek() == "np" || peek() == "math" || peek() == "torch")) at_ += 2;
    if (!dtype_called(peek()).empty() && peek(1) == "(") return cast(take());
    if (find_op(peek())) return operation({});
    const std::string_view word = take();
    if (std::string literal = literal_meant(word, header_.dialect); !literal.empty())
      return literal;
    if (!is_name(word) && !is_word(word)) throw NotUnderstood();
    return fmt::format("{}{}", is_name(word) ? "" : "%", word);
  }

  // Up to the closing bracket, with or without commas.
  std::string items(std::string_view close) {
    const bool was_in_arguments = std::exchange(is_in_arguments_, true);
    std::vector<std::string> all;
    for (; !accept(close); accept(",")) all.push_back(expression());
    is_in_arguments_ = was_in_arguments;
    return fmt::format("{}", fmt::join(all, " "));
  }

  std::string list() {
    const std::string_view open = take();
    if (open != "[") blame(open, "a list goes in square brackets");
    return items(open == "[" ? "]" : open == "(" ? ")" : "}");
  }

  bool is_at_list() const {
    if (peek() != "(") return peek() == "[" || peek() == "{";
    const bool is_number = !literal_meant(peek(1), header_.dialect).empty();
    return peek(1) == ")" || (is_number && precedence_of(peek(2)) == 0);
  }

  void argument(Op op, Arguments& given) {
    const bool has_key = is_word(peek()) && peek(1) == "=";
    const std::string_view key = has_key ? take() : "";
    if (has_key) take();
    const Key wanted = list_key(op);
    if (wanted != Key::None && (has_key ? key == spelling(wanted) : is_at_list())) {
      if (given.list || (peek() != "(" && !is_at_list())) throw NotUnderstood();
      given.list = list();
    } else if (has_key) {
      const std::string_view value = take();
      const bool is_type = key == spelling(Key::Dtype) && !dtype_called(value).empty();
      given.attributes += fmt::format(" {}={}", key, is_type ? dtype_called(value) : value);
    } else {
      given.operands.push_back(expression());
    }
  }

  std::string operation(Arguments given) {
    const std::optional<Op> op = find_op(take());
    if (!op || !has_op(header_, *op)) throw NotUnderstood();
    const bool is_call = touches("(");
    if (is_call) blame(take(), "operands follow their op without parentheses");
    const bool was_in_arguments = std::exchange(is_in_arguments_, !is_call);
    for (; !peek().empty() && peek() != ")" && peek() != ";"; accept(",")) argument(*op, given);
    is_in_arguments_ = was_in_arguments;
    if (is_call) expect(")");
    // What is computed is no literal, and needs no `const`.
    if (op == Op::Const && given.operands.size() == 1 &&
        OperatorSteps::is_result(given.operands[0]))
      return given.operands[0];
    return steps_.add(right_side(*op, std::move(given)));
  }

  std::string right_side(Op op, Arguments given) const {
    std::vector<std::string>& operands = given.operands;
    const bool has_loose_list = info(op).arity == 1 && is_movement(op) && operands.size() > 1;
    if (has_loose_list && !given.list) {  // as in x.reshape(2, 3)
      given.list = fmt::format("{}", fmt::join(operands.begin() + 1, operands.end(), " "));
      operands.resize(1);
    }
    const int arity = info(op).arity;
    const bool is_fixed = arity != OpInfo::kMany && op != Op::View && op != Op::Param;
    if (is_fixed && std::cmp_not_equal(operands.size(), arity)) throw NotUnderstood();
    if (given.list) {
      const bool has_key = header_.dialect == Dialect::Classic;
      const std::string key = has_key ? fmt::format("{}=", spelling(list_key(op))) : "";
      operands.push_back(fmt::format("{}[{}]", key, *given.list));
    }
    return fmt::format("{} {}{}", spelling(op), fmt::join(operands, " "), given.attributes);
  }

  const Header& header_;
  std::vector<ForeignToken> tokens_;
  size_t at_ = 0;
  bool is_in_arguments_ = false;  // that only blanks separate
  OperatorSteps steps_;
  Respelling found_;
};

}  // namespace

std::optional<Respelling> respell(std::string_view line, const Header& header,
                                  const std::function<bool(std::string_view)>& is_name_taken) {
  try {
    return Respeller(line, header).line(is_name_taken);
  } catch (const NotUnderstood&) {
    return std::nullopt;
  }
}

}  // namespace uir
