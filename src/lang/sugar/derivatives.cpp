// The derivative of each op. Throughout, g is what the node has received, u is the node itself and
// x is the operand that gets the share.
#include <algorithm>

#include "ir/error.h"
#include "lang/sugar/gradient.h"
#include "lang/sugar/sugar.h"

namespace uir {
namespace {

constexpr float kHalfPi = 1.5707964F;

class Derivative {
 public:
  Derivative(Graph& graph, NodeId user, size_t operand, NodeId g)
      : graph_(graph),
        node_(graph[user]),
        operand_(operand),
        u_(user),
        x_(node_.operands[operand]),
        g_(g),
        shape_(graph[x_].shape) {}

  NodeId build() {
    switch (node_.op) {
      case Op::Mul: return times(g_, other());
      case Op::Max: return of_max();
      case Op::Where: return of_where();
      case Op::Recip: return times(g_, scaled(times(u_, u_), -1));
      case Op::Exp2: return times(g_, scaled(u_, kLn2));
      case Op::Log2: return times(g_, recip(scaled(x_, kLn2)));
      case Op::Sqrt: return times(g_, recip(scaled(u_, 2)));
      case Op::Sin:
        return times(g_, graph_.apply(Op::Sin, {graph_.apply(Op::Add, {x_, number(kHalfPi)})}));
      case Op::Stage: return graph_.apply(Op::Stage, {g_});
      case Op::Stack: return of_stack();
      case Op::Reshape: return graph_.reshape(g_, shape_);
      case Op::Permute: return of_permute();
      case Op::Pad: return of_pad();
      case Op::Window:
      case Op::Index: return of_part();
      case Op::Expand: return of_expand();
      case Op::Reduce: return node_.fold() == Op::Add ? broadcast(g_) : of_max_reduce();
      // A gradient only reaches a cast that is from f32 to f32.
      case Op::Add:
      case Op::Cast:
      case Op::Bitcast: return g_;
      // clang-format off
      // No gradient flows through these, or the caller has refused or handled them.
      case Op::Detach: case Op::CmpLt: case Op::Xor: case Op::Div: case Op::Mod: case Op::Shl:
      case Op::FloorDiv: case Op::FloorMod: case Op::MaskedShl: case Op::ClampedCast:
      case Op::Const: case Op::Param: case Op::Call: case Op::Assert:
      case UIR_MEMORY_AND_LOOP_OPS: case UIR_SUGAR_OPS: break;
        // clang-format on
    }
    throw InternalError(node_.origin, "an op has no derivative");
  }

 private:
  NodeId other() const { return node_.operands[1 - operand_]; }
  NodeId number(float value) { return graph_.filled(Scalar::of(value), shape_); }
  NodeId times(NodeId a, NodeId b) { return graph_.apply(Op::Mul, {a, b}); }
  NodeId scaled(NodeId a, float factor) { return times(a, number(factor)); }
  NodeId recip(NodeId a) { return graph_.apply(Op::Recip, {a}); }
  NodeId less(NodeId a, NodeId b) { return graph_.apply(Op::CmpLt, {a, b}); }

  NodeId of_max() {
    const NodeId loses = less(x_, other());
    const NodeId unless_wins = graph_.apply(Op::Where, {loses, number(0), scaled(g_, 0.5F)});
    return graph_.apply(Op::Where, {less(other(), x_), g_, unless_wins});
  }

  NodeId of_where() {
    const NodeId zero = number(0);
    const bool is_first_arm = operand_ == 1;
    return graph_.apply(Op::Where,
                        {node_.operands[0], is_first_arm ? g_ : zero, is_first_arm ? zero : g_});
  }

  NodeId of_stack() {
    const NodeId position = graph_.integer(static_cast<int64_t>(operand_));
    return graph_.index(g_, {&position, 1});
  }

  NodeId of_permute() {
    const Dims order = graph_.list(node_);
    Shape inverse(order.size());
    for (int64_t axis = 0; axis < std::ssize(order); ++axis) inverse[order[axis]] = axis;
    return graph_.permute(g_, inverse);
  }

  NodeId of_pad() {
    std::vector<NodeId> offsets;
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      offsets.push_back(graph_.integer(graph_.list(node_)[2 * axis]));
    }
    return graph_.window(g_, offsets, shape_);
  }

  // The node's shape, with axes of size 1 in front up to the operand's rank.
  Shape at_full_rank() const {
    Shape shape(shape_.size() - node_.shape.size(), 1);
    shape.insert(shape.end(), node_.shape.begin(), node_.shape.end());
    return shape;
  }

  // An index is a window of size 1 on its leading axes.
  NodeId of_part() {
    const Shape part = at_full_rank();
    Shape pads;
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      const bool is_cut = axis + 1 < node_.operands.size();
      const int64_t before = is_cut ? graph_[node_.operands[axis + 1]].value().as_i32() : 0;
      pads.insert(pads.end(), {before, shape_[axis] - before - part[axis]});
    }
    return graph_.pad(node_.op == Op::Index ? graph_.reshape(g_, part) : g_, pads);
  }

  NodeId of_expand() {
    if (shape_.empty()) return graph_.reduce(g_, Op::Add, node_.shape.size());
    Shape order;
    Shape kept;
    for (int64_t axis = 0; axis < std::ssize(shape_); ++axis) {
      (shape_[axis] != node_.shape[axis] ? order : kept).push_back(axis);
    }
    const size_t grown = order.size();
    if (grown == 0) return g_;
    order.insert(order.end(), kept.begin(), kept.end());
    const NodeId fronted = std::ranges::is_sorted(order) ? g_ : graph_.permute(g_, order);
    return graph_.reshape(graph_.reduce(fronted, Op::Add, grown), shape_);
  }

  // From a reduce's shape back to its operand's.
  NodeId broadcast(NodeId value) {
    return graph_.expand(node_.is_scalar() ? value : graph_.reshape(value, at_full_rank()), shape_);
  }

  // The elements that tie for the maximum split g evenly.
  NodeId of_max_reduce() {
    const NodeId mask = graph_.apply(Op::Where, {less(x_, broadcast(u_)), number(0), number(1)});
    const NodeId ties = graph_.reduce(mask, Op::Add, shape_.size() - node_.shape.size());
    return times(broadcast(times(g_, recip(ties))), mask);
  }

  Graph& graph_;
  const Node& node_;
  size_t operand_;
  NodeId u_;
  NodeId x_;
  NodeId g_;
  Dims shape_;  // the operand's
};

}  // namespace

NodeId chain_rule(Graph& graph, NodeId user, size_t operand, NodeId g) {
  return Derivative(graph, user, operand, g).build();
}

}  // namespace uir
