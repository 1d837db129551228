// A rewrite rule, as data. docs/rules.md describes the text that these are read from.
//
// A rule is written once for both dialects. Its `div` is Op::Div here, and stands for whichever
// division the program's dialect has; the same goes for mod, shl and cast.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/graph.h"

namespace uir {

class Facts;

struct Variable {
  std::string name;
  bool is_constant = false;  // written #name
  DTypes dtypes = kLiteralDTypes;
};

// Either side of a rule.
struct Term {
  enum class Kind : uint8_t { Variable, Literal, Operation };

  Kind kind = Kind::Literal;
  size_t variable = 0;  // in Rule::variables
  Scalar literal;
  Op op = Op::Const;
  DType target = DType::Void;  // what a cast or bitcast converts to
  std::vector<Term> operands;
};

// Arithmetic in a guard. It is on exact integers, so unlike a term it never wraps.
struct Formula {
  enum class Kind : uint8_t { Variable, Literal, Add, Subtract, Multiply, Divide, Remainder };

  Kind kind = Kind::Literal;
  size_t variable = 0;
  Scalar literal;
  std::vector<Formula> operands;
};

// A statement about the values of a rule's variables.
struct Condition {
  enum class Kind : uint8_t { Less, AtMost, Equal, Unequal, NoWrap, PowerOfTwo };

  Kind kind = Kind::Equal;
  std::vector<Formula> operands;
  std::string text;
};

// What a pattern cannot say, such as "a stack of any length", is a function. It gives the node that
// should replace `id`, or kNoNode.
using NativeRewrite = NodeId (*)(Facts& facts, NodeId id);

struct Rule {
  std::string name;
  std::string text;                // as written after the name; for a native rule, what it does
  std::string place;               // FILE:LINE
  std::optional<Dialect> dialect;  // if it holds in only one
  bool is_unproved = false;        // its file says that the solver cannot finish it
  bool is_built_in = false;

  std::vector<Variable> variables;
  Term pattern;
  Term replacement;
  std::vector<Condition> guard;  // all must hold

  NativeRewrite native = nullptr;
  bool saves_work = false;  // worth an extra op, since what it leaves is on fewer elements

  bool holds_in(Dialect other) const { return dialect.value_or(other) == other; }
};

// What is wrong with one line of a rule file. `text` points at the part to mark.
struct BadRule : std::runtime_error {
  BadRule(std::string_view part, const std::string& message, std::string advice = "")
      : std::runtime_error(message), text(part), help(std::move(advice)) {}

  std::string_view text;
  std::string help;
};

// None for a comment or a blank line. Throws BadRule.
std::optional<Rule> parse_rule(std::string_view line);

// The op that rules use for this one.
Op rule_op(Op op);
// The dtype that an operation gives, and the op that it means in a dialect. `last` is the dtype of
// its last operand.
DType result_dtype(const Term& term, DType last);
Op op_of(const Term& term, Dialect dialect, DType last);
// Adds a term's operation on these operands.
NodeId apply(Graph& graph, Dialect dialect, const Term& term, NodeIds operands);

std::string to_text(const Term& term, const std::vector<Variable>& variables);
// "i32|bool"
std::string dtypes_text(DTypes dtypes);

}  // namespace uir
