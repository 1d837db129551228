#include "loops/simplify/facts.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "ir/evaluate.h"

namespace uir {
namespace {

constexpr int64_t kTwoTo31 = int64_t{1} << 31;

// Wrapping adds a multiple of 2^32, which leaves only the powers of two in a factor.
int64_t after_wrapping(int64_t factor) { return std::gcd(factor, kTwoTo31); }

}  // namespace

std::optional<Scalar> constant_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.op == Op::Const) return node.value();
  if (node.op != Op::Expand && node.op != Op::Stack) return std::nullopt;
  const NodeId first = node.operands.front();
  if (graph[first].op != Op::Const) return std::nullopt;
  // A long stack is a table, and is not searched again by each of its users.
  if (std::ssize(node.operands) > kShortVector) return std::nullopt;
  if (std::ranges::count(node.operands, first) != std::ssize(node.operands)) return std::nullopt;
  return graph[first].value();
}

NodeId Facts::filled(Scalar value, Dims shape) {
  if (shape.empty() || program_.header.has_loops()) return graph().filled(value, shape);
  return graph().stack(std::vector(shape.front(), graph().constant(value)));
}

std::optional<Scalar> Facts::folded(NodeId id) const {
  const Node& node = program_.graph[id];
  if (!is_elementwise(node.op)) return std::nullopt;
  std::array<Scalar, 3> values;
  for (size_t i = 0; i < node.operands.size(); ++i) {
    const std::optional<Scalar> value = constant_of(program_.graph, node.operands[i]);
    if (!value) return std::nullopt;
    values[i] = *value;
  }
  return evaluate(node.op, node.dtype, values[0], values[1], values[2]);
}

std::optional<Known> Facts::known(NodeId id) {
  if (const std::optional<Scalar> value = constant_of(graph(), id)) return Known::of(*value);
  if (graph()[id].dtype == DType::F32) return std::nullopt;
  const Interval bounds = bounds_.of(id);
  const int64_t factor = entry(id).factor;
  if (factor == 0) return Known::of(0);
  using scalar_ops::floor_mod;
  const Interval multiples{bounds.lo + floor_mod(-bounds.lo, factor),
                           bounds.hi - floor_mod(bounds.hi, factor)};
  // The two facts can contradict each other only where the node is always a runtime error.
  return Known{multiples.lo <= multiples.hi ? multiples : bounds, factor};
}

NodeId Facts::stored_value(NodeId read) const {
  const auto found = stored_values_.find(read);
  return found == stored_values_.end() ? kNoNode : found->second;
}

Facts::Entry& Facts::entry(NodeId id) {
  while (entries_.size() <= id) {
    const auto next = static_cast<NodeId>(entries_.size());
    entries_.push_back({derive_factor(next), derive_sum_size(graph()[next])});
  }
  return entries_[id];
}

uint32_t Facts::derive_factor(NodeId id) {
  const Node& node = graph()[id];
  if (node.dtype != DType::I32) return 1;
  const auto factor = [&](size_t i) -> int64_t { return entries_[node.operands[i]].factor; };
  const auto bounds = [&](size_t i) { return bounds_.of(node.operands[i]); };
  const auto fitted = [](int64_t exact, Interval result) {
    return result.fits_i32() && exact <= kTwoTo31 ? exact : after_wrapping(exact);
  };
  switch (rule_op(node.op)) {
    case Op::Const: return Known::of(int64_t{node.value().as_i32()}).factor;
    case Op::Add: return fitted(std::gcd(factor(0), factor(1)), bounds(0) + bounds(1));
    case Op::Mul: return fitted(factor(0) * factor(1), bounds(0) * bounds(1));
    case Op::Shl: return after_wrapping(factor(0));
    case Op::Mod:
    case Op::Max: return std::gcd(factor(0), factor(1));
    case Op::Where: return std::gcd(factor(1), factor(2));
    case Op::Expand: return factor(0);
    default: return 1;  // true of any op
  }
}

uint8_t Facts::derive_sum_size(const Node& node) const {
  if (node.dtype != DType::I32 || !node.is_scalar()) return 0;
  const auto is_constant = [&](NodeId id) { return program_.graph[id].op == Op::Const; };
  const bool scales = node.op == Op::Mul && std::ranges::any_of(node.operands, is_constant);
  if (node.op != Op::Add && !scales) return 0;
  const int size = 1 + entries_[node.operands[0]].sum_size + entries_[node.operands[1]].sum_size;
  return std::min<int>(size, UINT8_MAX);
}

}  // namespace uir
