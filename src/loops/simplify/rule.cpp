#include "loops/simplify/rule.h"

#include "lang/text/print.h"

namespace uir {

Op rule_op(Op op) {
  switch (op) {
    case Op::FloorDiv: return Op::Div;
    case Op::FloorMod: return Op::Mod;
    case Op::MaskedShl: return Op::Shl;
    case Op::ClampedCast: return Op::Cast;
    default: return op;  // the dialects agree
  }
}

DType result_dtype(const Term& term, DType last) {
  if (term.target != DType::Void) return term.target;
  return term.op == Op::CmpLt ? DType::Bool : last;
}

Op op_of(const Term& term, Dialect dialect, DType last) {
  if (dialect == Dialect::Classic) return term.op;
  const bool clamps = term.op == Op::Cast && last == DType::F32 && term.target == DType::I32;
  return clamps ? Op::ClampedCast : meaning_in_10_411(term.op);
}

NodeId apply(Graph& graph, Dialect dialect, const Term& term, NodeIds operands) {
  const Node& last = graph[operands.back()];
  return graph.make(op_of(term, dialect, last.dtype), result_dtype(term, last.dtype), last.shape,
                    operands);
}

std::string dtypes_text(DTypes dtypes) {
  std::string text;
  for (DType dtype : kDTypes) {
    if ((dtypes & only(dtype)) == 0) continue;
    if (!text.empty()) text += '|';
    text += spelling(dtype);
  }
  return text;
}

std::string to_text(const Term& term, const std::vector<Variable>& variables) {
  if (term.kind == Term::Kind::Literal) return to_text(term.literal);
  if (term.kind == Term::Kind::Variable) {
    const Variable& variable = variables[term.variable];
    std::string text = (variable.is_constant ? "#" : "") + variable.name;
    return variable.dtypes == kLiteralDTypes ? text : text + ":" + dtypes_text(variable.dtypes);
  }
  std::string text = "(";
  text += spelling(term.op);
  if (term.target != DType::Void) text.append(":").append(spelling(term.target));
  for (const Term& operand : term.operands) text.append(" ").append(to_text(operand, variables));
  return text + ")";
}

}  // namespace uir
