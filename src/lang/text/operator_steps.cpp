#include "lang/text/operator_steps.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "lang/text/words.h"

namespace uir {
namespace {

struct Operator {
  std::string_view sign;
  int precedence;
  std::string_view op;  // if one op does it all
};

// The precedences are Python's.
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1},       {"or", 1},          {"&&", 2},       {"and", 2},       {"==", 3},
    {"!=", 3},       {"<", 3, "cmplt"},  {">", 3},        {"<=", 3},        {">=", 3},
    {"|", 4},        {"^", 5, "xor"},    {"&", 6},        {"<<", 7, "shl"}, {">>", 7},
    {"+", 8, "add"}, {"-", 8},           {"*", 9, "mul"}, {"/", 9},         {"//", 9},
    {"%", 9, "mod"}, {"@", 9, "matmul"}, {"**", 10},
});

Operator operator_of(std::string_view sign) {
  const auto* found = std::ranges::find(kOperators, sign, &Operator::sign);
  return found == kOperators.end() ? Operator{} : *found;
}

// Its dtype is Void if the operand is a name.
Scalar literal_of(std::string_view operand) {
  const ParsedLiteral parsed = parse_literal(operand, Dialect::Cmu10411);
  return parsed.status == ParsedLiteral::Status::Fine ? parsed.value : Scalar{DType::Void, 0};
}

}  // namespace

int precedence_of(std::string_view word) { return operator_of(word).precedence; }

std::string OperatorSteps::add(std::string right_side) {
  steps_.push_back(std::move(right_side));
  return fmt::format("${}$", steps_.size() - 1);
}

std::string OperatorSteps::apply(std::string_view op, const std::string& a, const std::string& b) {
  return add(fmt::format("{} {} {}", op, a, b));
}

std::string OperatorSteps::infix(std::string_view sign, const std::string& a,
                                 const std::string& b) {
  const Operator known = operator_of(sign);
  if (!known.op.empty()) return apply(known.op, a, b);
  if (sign == "-") {
    return has_op(header_, Op::Sub) ? apply("sub", a, b) : apply("add", a, prefix("-", b));
  }
  if (known.precedence == precedence_of("<")) return comparison(sign, a, b);
  if (sign == "/" || sign == "//" || sign == ">>") return division(sign, a, b);
  if (sign == "**") {
    if (b == "2" || b == "2.0") return apply("mul", a, a);
    return give_up("there is no power: use `mul`, or `exp2` of the exponent times `log2 X`");
  }
  if (sign == "&" || sign == "|") caveat_ = "that is for bools: on bits there is only `xor`";
  const bool is_and = sign.starts_with('&') || sign == "and";
  return is_and ? apply("where " + a, b, "false") : apply("where " + a, "true", b);
}

std::string OperatorSteps::comparison(std::string_view sign, const std::string& a,
                                      const std::string& b) {
  if (sign == ">") return apply("cmplt", b, a);
  if (sign == "<=") return prefix("!", apply("cmplt", b, a));
  if (sign == ">=") return prefix("!", apply("cmplt", a, b));
  if (literal_of(a).dtype == DType::F32 || literal_of(b).dtype == DType::F32) {
    return give_up("`cmpeq` takes no floats: ask with `cmplt` whether either is below the other");
  }
  if (has_op(header_, Op::CmpEq)) {
    const std::string equal = apply("cmpeq", a, b);
    return sign == "==" ? equal : prefix("!", equal);
  }
  const std::string differs = add(fmt::format("cast {} dtype=bool", apply("xor", a, b)));
  return sign == "!=" ? differs : prefix("!", differs);
}

std::string OperatorSteps::division(std::string_view sign, const std::string& a,
                                    const std::string& b) {
  const Scalar right = literal_of(b);
  if (literal_of(a).dtype == DType::F32 || right.dtype == DType::F32) {
    const std::string quotient = apply("fdiv", a, b);
    return sign == "//" ? add("floor " + quotient) : quotient;
  }
  if (sign == "/" && right.dtype == DType::Void && header_.has_loops()) {
    caveat_ = "for f32 the op is `fdiv`";
  } else if (sign != "/" && header_.dialect == Dialect::Classic) {
    caveat_ = "`div` rounds toward zero, not down";
  }
  if (sign != ">>") return apply("div", a, b);
  const bool is_short = right.dtype == DType::I32 && right.bits < 31;
  return apply("div", a, is_short ? std::to_string(1 << right.bits) : apply("shl", "1", b));
}

std::string OperatorSteps::prefix(std::string_view sign, const std::string& a) {
  if (sign != "-") return apply("xor", a, sign == "~" ? "-1" : "true");
  if (literal_of("-" + a).dtype != DType::Void) return "-" + a;
  return has_op(header_, Op::Neg) ? add("neg " + a) : apply("mul", a, "-1");
}

std::string OperatorSteps::give_up(std::string_view advice) {
  has_given_up_ = true;
  return add(std::string(caveat_ = advice));
}

std::vector<std::string> OperatorSteps::statements(const std::vector<std::string>& names) const {
  std::vector<std::string> lines;
  for (size_t i = 0; i < steps_.size() && !has_given_up_; ++i) {
    std::string& line = lines.emplace_back(fmt::format("%{} = {}", names[i], steps_[i]));
    for (size_t used = 0; used < i; ++used) {
      const std::string mark = fmt::format("${}$", used);
      for (size_t at = 0; (at = line.find(mark)) != std::string::npos;) {
        line.replace(at, mark.size(), "%" + names[used]);
      }
    }
  }
  return lines;
}

}  // namespace uir
