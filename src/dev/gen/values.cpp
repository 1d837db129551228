// Elementwise ops of any shape, integers that are provably small, and calls.
#include <algorithm>
#include <utility>

#include "dev/gen/maker.h"

namespace uir {

DType Maker::any_dtype() { return random_.percent(10) ? DType::Bool : number_dtype(); }

DType Maker::number_dtype() {
  return has_floats() && random_.percent(scope_.variable == kNoNode ? 50 : 90) ? DType::F32
                                                                               : DType::I32;
}

NodeId Maker::value(DType dtype, const Shape& shape, int depth) {
  if (depth <= 0 || random_.percent(12)) return leaf(dtype, shape);
  const int64_t choice = random_.below(100);
  NodeId made = kNoNode;
  if (choice < 6 && scope_.variable == kNoNode) {
    made = call(dtype, shape, depth - 1);
  } else if (choice < (shape.empty() ? 22 : 60) || (!shape.empty() && !has(week::kVectors))) {
    made = reshaping(dtype, shape, depth - 1);
  } else if (choice < 32 && shape.empty() && dtype == DType::I32) {
    made = index_arithmetic(depth - 1);
  } else {
    const bool was_outside = std::exchange(scope_.is_outside, scope_.is_outside || !shape.empty());
    made = elementwise(dtype, shape, depth);
    scope_.is_outside = was_outside;
  }
  scope_.values.push_back(made);
  return made;
}

NodeId Maker::outside_value(DType dtype, const Shape& shape, int depth) {
  const bool was_outside = std::exchange(scope_.is_outside, true);
  const NodeId made = value(dtype, shape, depth);
  scope_.is_outside = was_outside;
  return made;
}

NodeId Maker::leaf(DType dtype, const Shape& shape) {
  if (scope_.variable != kNoNode && dtype == DType::F32 && random_.percent(60)) {
    return fitted(scope_.variable, shape);
  }
  if (shape.empty() && !scope_.is_outside && !scope_.counters.empty() && random_.percent(25)) {
    return cast(random_.one_of(scope_.counters), dtype);
  }
  if (random_.percent(scope_.has_memory ? 35 : 70)) {
    if (const std::optional<NodeId> known = known_value(dtype, shape)) return *known;
  }
  const bool can_load = scope_.has_memory && (shape.size() < 2 || has(week::kMovement));
  if (can_load && random_.percent(shape.empty() ? 65 : 90)) {
    scope_.values.push_back(load(dtype, shape));
    return scope_.values.back();
  }
  if (shape.empty()) return graph_.constant(literal(dtype));
  if (element_count(shape) > 12 && has(week::kVectors)) return graph_.filled(literal(dtype), shape);
  return stacked(dtype, shape, 0);
}

// A second use is what makes diamonds, and what pins a load outside a loop.
std::optional<NodeId> Maker::known_value(DType dtype, const Shape& shape) {
  std::vector<NodeId> alike;
  std::vector<NodeId> tensors;
  for (const NodeId id : scope_.values) {
    const Node& node = graph_[id];
    if (node.dtype != dtype || (scope_.is_outside && !open_.is_outside(id))) continue;
    if (same_shape(node.shape, shape)) alike.push_back(id);
    if (!node.is_scalar() && open_.is_outside(id)) tensors.push_back(id);
  }
  if (!alike.empty()) return random_.one_of(alike);
  if (tensors.empty() || !has(week::kMovement)) return std::nullopt;
  return fitted(random_.one_of(tensors), shape);
}

Scalar Maker::literal(DType dtype) {
  if (random_.percent(style_ == Style::Edges ? 40 : 8)) return sampler_.draw(dtype, Style::Edges);
  if (dtype == DType::Bool || random_.percent(25)) return sampler_.draw(dtype, Style::Moderate);
  if (dtype == DType::I32)
    return Scalar::of(random_.one_of({0, 1, 1, -1, 2, 2, -2, 3, 4, 4, -7, 8}));
  return Scalar::of(random_.one_of({0.0F, -0.0F, 1.0F, -1.0F, 0.5F, 2.0F, 0.1F, 3.0F}));
}

NodeId Maker::apply_with(Op op, NodeId operand, Scalar constant) {
  return graph_.apply(op, {operand, graph_.filled(constant, graph_[operand].shape)});
}

NodeId Maker::elementwise(DType dtype, const Shape& shape, int depth) {
  const auto operand = [&](DType its_dtype) {
    return value(its_dtype, shape, depth - static_cast<int>(random_.between(1, 2)));
  };
  const int64_t choice = random_.below(100);
  if (choice < 10) {
    return graph_.apply(Op::Where, {comparison(shape, depth - 1), operand(dtype), operand(dtype)});
  }
  if (choice < 18) return cast(operand(any_dtype()), dtype);
  if (dtype == DType::Bool && choice < 65) return comparison(shape, depth - 1);
  const NodeId left = operand(dtype);
  if (dtype != DType::Bool && choice < 35) return unary(left);
  return combine(left, random_.percent(25) ? graph_.filled(literal(dtype), shape) : operand(dtype));
}

NodeId Maker::combine(NodeId left, NodeId right) {
  using enum Op;
  const DType dtype = graph_[left].dtype;
  if (random_.percent(20)) std::swap(left, right);
  Op op = random_.one_of({Add, Add, Add, Mul, Mul, Max});
  if (dtype == DType::Bool) {
    if (is_classic() || random_.percent(30)) op = Xor;
  } else if (has(week::kMath) && random_.percent(12)) {
    op = dtype == DType::F32 && random_.percent(40) ? Fdiv : Sub;
  } else if (dtype == DType::I32 && random_.percent(35)) {
    return random_.percent(20) ? graph_.apply(Xor, {left, right}) : division(left, right);
  }
  return graph_.apply(op, {left, right});
}

NodeId Maker::unary(NodeId operand) {
  using enum Op;
  const DType dtype = graph_[operand].dtype;
  if (!has(week::kMath)) {
    return dtype == DType::F32 ? graph_.apply(Recip, {operand}) : combine(operand, operand);
  }
  if (dtype == DType::I32 || random_.percent(30)) {
    return graph_.apply(random_.one_of({Neg, Relu, Relu, Detach}), {operand});
  }
  const Op op = random_.one_of({Recip, Exp2, Exp, Sin, Floor, Log2, Log, Sqrt});
  const bool wants_positive = op == Log2 || op == Log || op == Sqrt;
  if (wants_positive && random_.percent(70)) operand = graph_.apply(Mul, {operand, operand});
  return graph_.apply(op, {operand});
}

// div, mod or shl. In classic, a bad right operand is a runtime error, so those are kept rare.
NodeId Maker::division(NodeId left, NodeId right) {
  const Op op = random_.one_of({Op::Div, Op::Div, Op::Mod, Op::Mod, Op::Shl});
  const Node& divisor = graph_[right];
  if (is_classic() && random_.percent(97)) {
    if (op == Op::Shl) {
      right = confined(right, 32);
    } else if (divisor.op != Op::Const || divisor.attribute == 0) {
      right = apply_with(Op::Max, right, Scalar::of(1));
      if (random_.percent(40)) right = apply_with(Op::Mul, right, Scalar::of(-1));
    }
  }
  return graph_.apply(op, {left, right});
}

NodeId Maker::comparison(const Shape& shape, int depth) {
  const DType dtype = random_.percent(10) ? DType::Bool : number_dtype();
  const NodeId left = value(dtype, shape, depth);
  const NodeId right = value(dtype, shape, depth - 1);
  if (dtype != DType::F32 && has(week::kMath) && random_.percent(25)) {
    return graph_.make(Op::CmpEq, DType::Bool, shape, {{left, right}});
  }
  return graph_.apply(dtype == DType::Bool && is_classic() ? Op::Xor : Op::CmpLt, {left, right});
}

NodeId Maker::cast(NodeId operand, DType dtype) {
  const Node& node = graph_[operand];
  if (node.dtype == dtype && random_.percent(90)) return operand;
  const bool are_numbers = node.dtype != DType::Bool && dtype != DType::Bool;
  if (are_numbers && has(week::kMath) && random_.percent(15)) {
    return graph_.convert(Op::Bitcast, operand, dtype);
  }
  if (node.dtype != DType::F32 || dtype != DType::I32) {
    return graph_.convert(Op::Cast, operand, dtype);
  }
  if (!is_classic()) return graph_.convert(Op::ClampedCast, operand, dtype);
  if (random_.percent(90)) {
    const NodeId square = graph_.apply(Op::Mul, {operand, operand});
    const NodeId fits = apply_with(Op::CmpLt, square, Scalar::of(0x1p62F));
    operand =
        graph_.apply(Op::Where, {fits, operand, graph_.filled(Scalar::of(-2.5F), node.shape)});
  }
  return graph_.convert(Op::Cast, operand, dtype);
}

// Sums, multiples, quotients and remainders by constants that divide one another: what the
// simplifier has most rules for.
NodeId Maker::index_arithmetic(int depth) {
  if (depth <= 0) return leaf(DType::I32, {});
  const NodeId left = index_arithmetic(depth - 1);
  const int32_t sign = random_.percent(12) ? -1 : 1;
  const Scalar constant = Scalar::of(sign * random_.one_of({1, 2, 2, 3, 4, 4, 6, 8, 12, 1 << 16}));
  NodeId made = kNoNode;
  if (random_.percent(30)) {
    const Op op = random_.one_of({Op::Add, Op::Add, Op::Add, Op::Max});
    made = graph_.apply(op, {left, index_arithmetic(depth - 1)});
  } else {
    const Op op = random_.one_of({Op::Add, Op::Mul, Op::Mul, Op::Div, Op::Mod, Op::Mod, Op::Max});
    made = apply_with(op, left, constant);
  }
  scope_.values.push_back(made);
  return made;
}

// An i32 scalar that the language's intervals show to be from 0 to limit - 1.
NodeId Maker::below(int64_t limit, int depth) {
  const bool has_counters = !scope_.is_outside && !scope_.counters.empty();
  if (scope_.variable != kNoNode || random_.percent(has_counters ? 20 : 70)) {
    return graph_.integer(random_.below(limit));
  }
  if (!has_counters || random_.percent(20)) return confined(scalar(DType::I32, depth), limit);
  NodeId sum = random_.percent(60) ? scope_.counters.back() : random_.one_of(scope_.counters);
  if (random_.percent(35)) {
    const Scalar stride = Scalar::of(static_cast<int32_t>(intervals_.of(sum).hi + 1));
    sum =
        graph_.apply(Op::Add, {apply_with(Op::Mul, random_.one_of(scope_.counters), stride), sum});
  }
  if (random_.percent(20))
    sum = apply_with(Op::Mul, sum, Scalar::of(random_.one_of({-1, -1, 2, 0})));
  const Interval span = intervals_.of(sum);
  const int64_t slack = limit - 1 - (span.hi - span.lo);
  if (slack < 0) return confined(sum, limit);
  const int64_t shift = (random_.percent(60) ? 0 : random_.between(0, slack)) - span.lo;
  return shift == 0 ? sum : graph_.apply(Op::Add, {sum, graph_.integer(shift)});
}

NodeId Maker::confined(NodeId number, int64_t limit) {
  if (intervals_.of(number).within({0, limit - 1})) return number;
  const Scalar modulus = Scalar::of(static_cast<int32_t>(limit));
  if (is_classic() && intervals_.of(number).lo < 0) {
    number = random_.percent(50)
                 ? apply_with(Op::Max, number, Scalar::of(0))
                 : apply_with(Op::Add, apply_with(Op::Mod, number, modulus), modulus);
  }
  return apply_with(Op::Mod, number, modulus);
}

NodeId Maker::param(uint32_t slot, DType dtype, const Shape& shape) {
  std::vector<NodeId> limits;
  if (!is_classic() && dtype == DType::I32 && shape.empty() && random_.percent(50)) {
    const int64_t lo = random_.one_of({0, 0, 0, 1, -5, -100});
    limits = {graph_.integer(lo), graph_.integer(lo + random_.one_of({0, 3, 7, 31, 1000}))};
  }
  return graph_.make(Op::Param, dtype, shape, limits, slot);
}

// A body is often called again, on other arguments: the two calls must share no results.
NodeId Maker::call(DType dtype, const Shape& shape, int depth) {
  if (!has_floats() && !shape.empty()) return leaf(dtype, shape);
  const auto known = std::ranges::find_if(bodies_, [&](const Body& body) {
    return graph_[body.result].dtype == dtype && same_shape(graph_[body.result].shape, shape);
  });
  const Body body =
      known != bodies_.end() && random_.percent(70) ? *known : call_body(dtype, shape, depth);
  std::vector<NodeId> operands{body.result};
  for (const NodeId id : body.params) {
    const Node& wanted = graph_[id];
    NodeId argument = outside_value(wanted.dtype, shape_of(wanted), depth - 1);
    if (!wanted.operands.empty()) {
      const Interval limits = intervals_.of(id);
      argument = confined(argument, limits.hi - limits.lo + 1);
      argument = graph_.apply(Op::Add, {argument, wanted.operands[0]});
    }
    operands.push_back(argument);
  }
  const NodeId result = graph_.make(Op::Call, dtype, shape, operands);
  if (depth == 0 || random_.percent(60)) return result;
  return graph_[result].is_scalar() ? combine(result, call(dtype, shape, 0)) : result;
}

Maker::Body Maker::call_body(DType dtype, const Shape& shape, int depth) {
  const Scope caller = std::exchange(scope_, {});
  Body body;
  const auto count = static_cast<uint32_t>(random_.between(1, 3));
  for (uint32_t slot = 0; slot < count; ++slot) {
    const DType its_dtype = slot == 0 ? dtype : any_dtype();
    Shape its_shape = shape.size() == 1 ? shape : Shape();
    if (its_shape.empty() && has_floats() && random_.percent(10)) its_shape = {3};
    body.params.push_back(param(slot, its_dtype, its_shape));
  }
  scope_.values = body.params;
  body.result = value(dtype, shape, depth + 1);
  scope_ = caller;
  bodies_.push_back(body);
  return body;
}

}  // namespace uir
