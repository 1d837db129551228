#include "emit/values.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/prelude.h"
#include "ir/post_order.h"

namespace uir::emit {
namespace {

// A longer expression is hard to read, so it gets a variable. This also bounds nesting.
constexpr size_t kLongestExpression = 72;

}  // namespace

const Expr& Values::of(NodeId id) {
  post_order(
      graph_, id, [&](NodeId next) { return is_known(next); },
      [&](NodeId next) {
        define(next, spell(next), next != id || graph_[id].dtype == DType::I32);
      });
  return known_.at(id);
}

Expr Values::of(const Linear& form) {
  std::vector<Linear::Term> terms = form.terms;
  std::ranges::stable_sort(terms, std::greater(), &Linear::Term::scale);
  const auto number = [](int64_t value) {
    return literal(Scalar::of(static_cast<int32_t>(value)));
  };
  Expr sum;
  const auto add = [&](const Expr& term) { sum = sum.text.empty() ? term : infix(sum, "+", term); };
  for (const Linear::Term& term : terms) {
    add(term.scale == 1 ? of(term.atom) : infix(of(term.atom), "*", number(term.scale)));
  }
  if (form.constant != 0 || terms.empty()) add(number(form.constant));
  return sum;
}

Expr Values::offset(const Node& access) {
  Expr at = bases_.contains(storage_of(access)) ? of(offset_form(access)) : of(offset_of(access));
  // An alloc of one element is a plain variable, which would leave the offset's variables unused.
  const Node& storage = graph_[storage_of(access)];
  if (storage.op == Op::Alloc && storage.size() == 1 && at.text != "0") {
    scope_.innermost().add(fmt::format("(void){};", at.as(Binding::Primary)));
  }
  return at;
}

Linear Values::offset_form(const Node& access) const {
  const auto base = bases_.find(storage_of(access));
  return linear_form(graph_, offset_of(access)) -
         Linear::of(base == bases_.end() ? 0 : base->second);
}

bool Values::is_constant_table(const Node& node) const {
  return node.op == Op::Stack &&
         std::ranges::all_of(node.operands, [&](NodeId id) { return graph_[id].op == Op::Const; });
}

bool Values::is_known(NodeId id) {
  if (known_.contains(id)) {
    unused_reads_.erase({context_.timeline.home_of(id), id});
    return true;
  }
  const Node& node = graph_[id];
  if (node.op == Op::Const || !scope_.is_outside(id) || is_constant_table(node)) return false;
  known_[id] = {scope_.capture(id)};
  return true;
}

Expr Values::spell(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::Const) return literal(node.value());
  if (node.op == Op::Stack) return spell_stack(node);
  std::vector<Expr> operands;
  for (NodeId operand : node.operands) operands.push_back(known_.at(operand));
  if (node.op == Op::Hold) return operands[0];
  // Compilers warn of `x < x` and `x != x`, and of an x that is left unused.
  const bool compares = node.op == Op::CmpLt || (node.op == Op::Xor && node.dtype == DType::Bool);
  if (compares && operands[0].text == operands[1].text && !operands[0].is_vector) {
    return {fmt::format("((void){}, false)", operands[0].as(Binding::Primary))};
  }
  if (node.op == Op::Index)
    return {fmt::format("{}[{}]", operands[0].as(Binding::Primary), operands[1].text)};
  if (is_interleaved_ && is_math(node.op) && operands[0].is_vector) {
    return declare_interleaved(id, operands[0], fmt::format("uir_each_{}", spelling(node.op)));
  }
  if (std::ranges::any_of(operands, &Expr::is_vector)) {
    return spell_vector(graph_, context_.bounds, id, operands, context_.options.target);
  }
  return spell_scalar(graph_, context_.bounds, id, operands);
}

Expr Values::spell_stack(const Node& stack) {
  std::vector<std::string> elements;
  for (NodeId element : stack.operands) elements.push_back(known_.at(element).text);
  return {fmt::format("{{{}}}", comma_separated(elements))};
}

void Values::define(NodeId id, Expr value, bool is_operand) {
  const Node& node = graph_[id];
  std::string type = value.is_vector ? vector_type(node.dtype, context_.options.target)
                                     : std::string(c_type(node.dtype));
  const bool is_long = is_operand && node.is_scalar() && value.text.size() > kLongestExpression;
  if (!context_.is_named[id] && !is_long) {
    if (node.op == Op::Stack) value.text.insert(0, fmt::format("(const {}[])", type));
  } else if (value.is_vector && is_interleaved_) {
    if (!is_math(node.op)) value = declare_interleaved(id, value);
  } else {
    const std::string name = scope_.fresh_name(id);
    if (!node.is_scalar()) type.insert(0, is_constant_table(node) ? "static const " : "const ");
    scope_.block_of(id).add(
        fmt::format("{} {}{} = {};", type, name, node.is_scalar() ? "" : "[]", value.text),
        context_.line_of(id));
    value = {name, Binding::Primary, value.is_vector};
  }
  known_[id] = std::move(value);
}

Expr Values::declare_interleaved(NodeId id, const Expr& value, std::string_view then) {
  const Target& target = context_.options.target;
  const std::string name = scope_.fresh_name(id);
  std::string text =
      fmt::format("{0} {1}[{2}];\nUIR_EACH {1}[u] = {3};", vector_type(graph_[id].dtype, target),
                  name, target.interleaved_vectors(), value.text);
  if (!then.empty()) text += fmt::format("\n{}({});", then, name);
  scope_.block_of(id).add(text, context_.line_of(id));
  return {name + "[u]", Binding::Primary, true};
}

void Values::set_lane_counter(NodeId range, const std::string& first) {
  const Target& target = context_.options.target;
  std::vector<std::string> lanes;
  for (int64_t lane = 0; lane < target.lanes; ++lane) lanes.push_back(std::to_string(lane));
  const Expr counting{
      fmt::format("({}){{{}}}", vector_type(DType::I32, target), comma_separated(lanes)),
      Binding::Primary, true};
  known_[range] = first == "0" ? counting : infix(counting, "+", as_vector({first}, DType::I32));
  first_lane_ = first;
}

Expr Values::first_lane_offset(const Node& access, NodeId lane) {
  const Expr rest = of(offset_form(access).without(lane));
  if (first_lane_ == "0") return rest;
  const Expr first{first_lane_, Binding::Product};
  return rest.text == "0" ? first : infix(rest, "+", first);
}

Expr Values::vector_at(NodeId storage, const Expr& offset) {
  const std::string type = vector_type(graph_[storage].dtype, context_.options.target);
  return {fmt::format("*({} *){}", type, scope_.address(storage, offset).text), Binding::Prefix,
          true};
}

void Values::read(NodeId id, NodeId lane) {
  const Node& node = graph_[id];
  const NodeId storage = storage_of(node);
  if (!node.is_scalar()) {
    read_short_vector(id);
  } else if (lane == kNoNode || !context_.lanes.varies(id)) {
    define(id, scope_.element(storage, offset(node)));
  } else if (context_.lanes.is_contiguous(node, lane)) {
    define(id, vector_at(storage, first_lane_offset(node, lane)));
  } else {
    Expr offsets = as_vector(of(offset_of(node)), DType::I32);
    if (bases_.contains(storage))
      offsets = infix(offsets, "-", {std::to_string(bases_.at(storage))});
    define(id, call(node.dtype == DType::F32 ? "uir_vgather" : "uir_vgather_i32",
                    {scope_.address(storage), offsets}));
  }
  unused_reads_.emplace(context_.timeline.home_of(id), id);
}

// An offset that is written term by term loses the terms that cancel, and a read may be among them.
void Values::discard_unused_reads(NodeId loop) {
  auto read = unused_reads_.lower_bound({loop, 0});
  for (; read != unused_reads_.end() && read->first == loop; read = unused_reads_.erase(read)) {
    const Expr& value = known_.at(read->second);
    scope_.innermost().add(
        fmt::format("{}{};", is_interleaved_ ? "UIR_EACH " : "", prefix("(void)", value).text),
        context_.line_of(read->second));
  }
}

void Values::read_short_vector(NodeId id) {
  const Node& node = graph_[id];
  Expr elements = scope_.address(storage_of(node), offset(node));
  if (context_.is_named[id]) {
    const std::string name = scope_.fresh_name(id);
    scope_.innermost().add(fmt::format("{0} {1}[{2}];\nmemmove({1}, {3}, sizeof {1});",
                                       c_type(node.dtype), name, node.size(), elements.text),
                           context_.line_of(id));
    elements = {name};
  }
  known_[id] = elements;
}

}  // namespace uir::emit
