#include "loops/simplify/rule_types.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/pipe.h"

namespace uir {
namespace {

// Void if the term is not well typed.
DType dtype_of(const Term& term, const Typing& typing, Dialect dialect) {
  if (term.kind == Term::Kind::Literal) return term.literal.dtype;
  if (term.kind == Term::Kind::Variable) return typing[term.variable];
  const DType last = dtype_of(term.operands.back(), typing, dialect);
  if ((dtypes_taken(term.op, dialect) & only(last)) == 0) return DType::Void;
  for (size_t i = 0; i + 1 < term.operands.size(); ++i) {
    const DType wanted = term.op == Op::Where && i == 0 ? DType::Bool : last;
    if (dtype_of(term.operands[i], typing, dialect) != wanted) return DType::Void;
  }
  if (term.op == Op::Bitcast && term.target == DType::Bool) return DType::Void;
  return result_dtype(term, last);
}

// I32 for an exact integer, which a bool also is; F32 for a float, which can only be compared.
DType dtype_of(const Formula& formula, const Typing& typing) {
  if (formula.operands.empty()) {
    const bool is_literal = formula.kind == Formula::Kind::Literal;
    const DType dtype = is_literal ? formula.literal.dtype : typing[formula.variable];
    return dtype == DType::F32 ? dtype : DType::I32;
  }
  const auto is_integer = [&](const Formula& part) { return dtype_of(part, typing) == DType::I32; };
  return std::ranges::all_of(formula.operands, is_integer) ? DType::I32 : DType::Void;
}

bool is_well_typed(const Condition& condition, const Typing& typing) {
  const DType first = dtype_of(condition.operands.front(), typing);
  if (condition.operands.size() == 1) return first == DType::I32;
  return first != DType::Void && first == dtype_of(condition.operands.back(), typing);
}

void check_typing(const Rule& rule, const Typing& typing, Dialect dialect) {
  const auto fail = [&](const std::string& what) {
    throw BadRule({}, what,
                  fmt::format("that is in the {} dialect, with {}", spelling(dialect),
                              to_text(typing, rule)));
  };
  const DType before = dtype_of(rule.pattern, typing, dialect);
  const DType after = dtype_of(rule.replacement, typing, dialect);
  if (after == DType::Void) fail("the replacement gives an op a dtype that it does not take");
  if (after != before) {
    fail(fmt::format("the pattern is {} but the replacement is {}", spelling(before),
                     spelling(after)));
  }
  for (const Condition& condition : rule.guard) {
    if (is_well_typed(condition, typing)) continue;
    fail(fmt::format("`{}` treats an f32 as an integer", condition.text));
  }
}

}  // namespace

std::vector<Typing> typings_of(const Rule& rule, Dialect dialect) {
  std::vector<Typing> typings{{}};
  for (const Variable& variable : rule.variables) {
    std::vector<Typing> longer;
    for (const Typing& typing : typings) {
      for (DType dtype : {DType::I32, DType::F32, DType::Bool}) {
        if ((variable.dtypes & only(dtype)) != 0) longer.emplace_back(typing).push_back(dtype);
      }
    }
    typings = std::move(longer);
  }
  std::erase_if(typings, [&](const Typing& typing) {
    return dtype_of(rule.pattern, typing, dialect) == DType::Void;
  });
  return typings;
}

void check_types(const Rule& rule) {
  bool can_match = false;
  for (Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    if (!rule.holds_in(dialect)) continue;
    for (const Typing& typing : typings_of(rule, dialect)) {
      can_match = true;
      check_typing(rule, typing, dialect);
    }
  }
  if (can_match) return;
  throw BadRule({}, "this can never match, since no dtypes fit its pattern",
                "an op's operands share one dtype; 1 is an i32 and 1.0 is an f32");
}

std::string to_text(const Typing& typing, const Rule& rule) {
  std::string text;
  for (size_t i = 0; i < typing.size(); ++i) {
    text += fmt::format("{}{}:{}", i == 0 ? "" : " ", rule.variables[i].name, spelling(typing[i]));
  }
  return text.empty() ? "no variables" : text;
}

}  // namespace uir
