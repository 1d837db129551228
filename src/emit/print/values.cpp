#include "emit/print/values.h"

#include <fmt/core.h>

namespace uir::emit {

const Expr& Values::of(NodeId id) {
  if (const auto known = known_.find(id); known != known_.end()) return known->second;
  plan_.walk(
      id, [&](NodeId next) { return known_.contains(next) || graph_[next].op == Op::Range; },
      [&](NodeId next) { known_[next] = spell(next); });
  // The one counter that is not set is a vector loop's, which most loops use only in offsets.
  if (!known_.contains(id)) known_[id] = lane_numbers();
  return known_.at(id);
}

Expr Values::spell(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::Const) return operators_.constant(node.value());
  const auto named_if_planned = [&](Expr value) {
    return plan_.variables.is_named[id] ? declare(id, value) : value;
  };
  if (node.op == Op::Read) return named_if_planned(load(id));

  std::vector<Expr> operands;
  for (NodeId operand : plan_.operands_of(id)) operands.push_back(of(operand));
  if (node.op == Op::Stack) return table(id, std::move(operands));
  if (is_math(node.op) && is_vector(id) && lanes_.are_interleaved) {
    return declare_interleaved(id, operands[0],
                               operators_.use(fmt::format("uir_each_{}", spelling(node.op))));
  }
  return named_if_planned(operators_.apply(id, std::move(operands)));
}

Expr Values::table(NodeId stack, std::vector<Expr> elements) {
  const std::string_view type = c_type(graph_[stack].dtype).scalar;
  // In C++, braces do not narrow the int that `a ^ b` is.
  for (Expr& element : elements) {
    if (plan_.target.is_gpu && graph_[stack].dtype == DType::Bool &&
        plan_.instructions[stack] == Instruction::Table)
      element = cast(type, element);
  }
  if (!plan_.variables.is_named[stack])
    return {fmt::format("(const {}[]){{{}}}", type, list_of(elements))};
  const std::string name = scope_.fresh_name(stack);
  const bool is_static = plan_.instructions[stack] == Instruction::ConstantTable;
  scope_.block_of(stack).add(fmt::format("{}const {} {}[] = {{{}}};", is_static ? "static " : "",
                                         type, name, list_of(elements)),
                             plan_.line_of(stack));
  return {name};
}

Expr Values::declare(NodeId id, const Expr& value) {
  if (value.is_vector && lanes_.are_interleaved) return declare_interleaved(id, value);
  const Node& node = graph_[id];
  const std::string name = scope_.fresh_name(id);
  const std::string type =
      value.is_vector ? operators_.vector_of(node.dtype) : std::string(c_type(node.dtype).scalar);
  scope_.block_of(id).add(node.is_scalar()
                              ? fmt::format("{} {} = {};", type, name, value.text)
                              : fmt::format("{0} {1}[{2}];\n{3}({1}, {4}, sizeof {1});", type, name,
                                            node.size(), operators_.use("memcpy"), value.text),
                          plan_.line_of(id));
  return {name, Binding::Primary, value.is_vector};
}

Expr Values::declare_interleaved(NodeId id, const Expr& value, std::string_view then_apply) {
  const std::string name = scope_.fresh_name(id);
  std::string text = fmt::format("{} {}[{}];\n{}", operators_.vector_of(graph_[id].dtype), name,
                                 plan_.target.interleaved_vectors(),
                                 for_each_vector(fmt::format("{}[u] = {};", name, value.text)));
  if (!then_apply.empty()) text += fmt::format("\n{}({});", then_apply, name);
  scope_.block_of(id).add(text, plan_.line_of(id));
  return {name + "[u]", Binding::Primary, true};
}

std::string Values::for_each_vector(const std::string& statement) {
  return lanes_.are_interleaved ? fmt::format("{} {}", operators_.use("UIR_EACH"), statement)
                                : statement;
}

Expr Values::lane_numbers() {
  std::vector<Expr> numbers(plan_.target.lanes);
  for (int64_t lane = 0; lane < plan_.target.lanes; ++lane) numbers[lane] = integer(lane);
  const Expr counting{fmt::format("({}){{{}}}", operators_.vector_of(DType::I32), list_of(numbers)),
                      Binding::Primary, true};
  if (!lanes_.first) return counting;
  return infix(counting, "+", operators_.as_vector(*lanes_.first, DType::I32));
}

Expr Values::load(NodeId read) {
  const Node& node = graph_[read];
  if (!node.is_scalar()) return address(storage_of(node), plan_.offset(read));
  if (is_vector(read) && plan_.vectors.gathers.contains(read)) return gather(read);
  if (is_vector(read) && plan_.vectors.alternates.contains(read))
    return operators_.lane_helper("uir_valternate", node.dtype, {first_lane(read)});
  if (is_vector(read) && node.dtype == DType::Bool)
    return {operators_.helper("uir_vtruth", {first_lane(read)}).text, Binding::Primary, true};
  const std::string_view guard = row_of(plan_.instructions[read]).scalar;
  if (guard.empty()) return place(read);
  return operators_.helper(guard, {address(storage_of(node), plan_.offset(read))});
}

Expr Values::gather(NodeId read) {
  const NodeId storage = storage_of(graph_[read]);
  const Linear offset = rebased(storage, plan_.offset(read));
  Linear varying{offset.terms};
  std::erase_if(varying.terms, [&](const Linear::Term& term) { return !is_vector(term.atom); });
  Expr offsets = sum(varying).value_or(Expr());
  if (const std::optional<Expr> start = sum(offset - varying))
    offsets = infix(operators_.as_vector(*start, DType::I32), "+", offsets);
  return operators_.lane_helper("uir_vgather", graph_[read].dtype,
                                {scope_.address(storage), offsets});
}

Expr Values::place(NodeId access) {
  const NodeId storage = storage_of(graph_[access]);
  if (!is_vector(access))
    return scope_.element(storage, sum(rebased(storage, plan_.offset(access))));
  return {fmt::format("*({}{} *){}", plan_.is_read_only(storage) ? "const " : "",
                      operators_.vector_of(graph_[storage].dtype), first_lane(access).text),
          Binding::Prefix, true};
}

Expr Values::first_lane(NodeId access) {
  const NodeId storage = storage_of(graph_[access]);
  std::optional<Expr> start = sum(rebased(storage, plan_.offset(access)).without(lanes_.loop));
  if (lanes_.first) {
    const int64_t stride = plan_.offset(access).scale_of(lanes_.loop);
    const Expr skipped = stride == 1 ? *lanes_.first : infix(*lanes_.first, "*", integer(stride));
    start = start ? infix(*start, "+", skipped) : skipped;
  }
  return scope_.address(storage, start);
}

Expr Values::address(NodeId storage, const Linear& offset) {
  return scope_.address(storage, sum(rebased(storage, offset)));
}

Linear Values::rebased(NodeId storage, Linear offset) const {
  offset.constant -= entry_of(bases_, storage);
  return offset;
}

// Nothing, for 0.
std::optional<Expr> Values::sum(const Linear& form) {
  std::optional<Expr> total;
  const auto add = [&](const Expr& term) { total = total ? infix(*total, "+", term) : term; };
  for (const auto [atom, scale] : in_reading_order(form)) {
    const Expr& value = of(atom);
    add(scale == 1 ? value : scale == -1 ? negation(value) : infix(value, "*", integer(scale)));
  }
  if (form.constant != 0) add(integer(form.constant));
  return total;
}

}  // namespace uir::emit
