// Seeded random programs that are dense in what the rules look for: they reuse values, and draw on
// few constants.
#pragma once

#include <array>
#include <cmath>
#include <random>
#include <set>

#include "ir/program.h"
#include "lang/types/oracle_intervals.h"

namespace uir {

class RandomPrograms {
 public:
  RandomPrograms(uint32_t seed, Dialect dialect, bool with_tensors)
      : random_(seed),
        program_{.header = {.dialect = dialect}},
        graph_(program_.graph),
        intervals_(graph_, dialect),
        with_tensors_(with_tensors) {}

  Program make(int ops) && {
    for (DType dtype : {DType::I32, DType::I32, DType::F32, DType::Bool}) add_param(dtype, {});
    if (with_tensors_) {
      for (DType dtype : {DType::I32, DType::F32}) add_param(dtype, Shape{4});
    }
    for (int i = 0; i < ops; ++i)
      values_.push_back(with_tensors_ && below(2) == 0 ? moved() : computed());
    program_.out = gather_unused();
    return std::move(program_);
  }

 private:
  int64_t below(int64_t count) { return static_cast<int64_t>(random_() % count); }
  template <typename T, size_t Count>
  T one_of(const std::array<T, Count>& choices) {
    return choices[below(Count)];
  }
  bool is_classic() const { return program_.header.dialect == Dialect::Classic; }

  void add_param(DType dtype, Dims shape) {
    std::vector<NodeId> limits;
    if (!is_classic() && dtype == DType::I32 && below(3) != 0) {
      limits = {graph_.integer(one_of(std::array{0, 0, -9, 1})),
                graph_.integer(one_of(std::array{1, 7, 100}))};
    }
    values_.push_back(graph_.make(Op::Param, dtype, shape, limits, values_.size()));
  }

  // Stacks the bits of every value that nothing else uses, so that all of the program counts.
  NodeId gather_unused() {
    std::set<NodeId> unused(values_.begin(), values_.end());
    int64_t longest = 1;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (NodeId operand : graph_[id].operands) unused.erase(operand);
      longest = std::max(longest, graph_[id].size());
    }
    std::vector<NodeId> rows;
    for (NodeId id : unused) {
      const Node& node = graph_[id];
      NodeId row =
          graph_.convert(node.dtype == DType::F32 ? Op::Bitcast : Op::Cast, id, DType::I32);
      if (with_tensors_) {
        row = graph_.pad(graph_.reshape(row, Shape{node.size()}), Shape{0, longest - node.size()});
      }
      rows.push_back(row);
    }
    return graph_.stack(rows);
  }

  NodeId recent() {
    return values_[values_.size() - 1 - below(below(2) == 0 ? 2 : std::ssize(values_))];
  }

  NodeId operand(DType dtype, Dims shape) {
    for (int tries = below(2) * 8; tries > 0; --tries) {
      const NodeId id = recent();
      if (graph_[id].dtype == dtype && same_shape(graph_[id].shape, shape)) return id;
    }
    if (dtype == DType::Bool) return graph_.filled(Scalar::of(below(3) != 0), shape);
    if (dtype == DType::F32) {
      return graph_.filled(
          Scalar::of(one_of(std::array{0.0F, -0.0F, 1.0F, -1.0F, 2.5F, -INFINITY, NAN})), shape);
    }
    return graph_.filled(Scalar::of(one_of(std::array{0, 1, -1, 2, 2, 4, 4, 8, -4, 3, 12, 32,
                                                      INT32_MAX, INT32_MIN})),
                         shape);
  }

  Op op_for(DType dtype) {
    using enum Op;
    if (dtype == DType::F32) return one_of(std::array{Add, Mul, Max, CmpLt});
    if (dtype == DType::Bool)
      return is_classic() ? Xor : one_of(std::array{Xor, Add, Mul, Max, CmpLt});
    const Op div = is_classic() ? Div : FloorDiv;
    const Op mod = is_classic() ? Mod : FloorMod;
    return one_of(std::array{Add, Add, Add, Mul, Mul, Mul, Max, CmpLt, Xor, div, div, mod, mod,
                             is_classic() ? Shl : MaskedShl});
  }

  NodeId computed() {
    const NodeId first = recent();
    const Node& node = graph_[first];
    const DType other = one_of(std::array{DType::I32, DType::I32, DType::F32, DType::Bool});
    if (below(10) == 0) {
      const bool clamps = !is_classic() && node.dtype == DType::F32 && other == DType::I32;
      return graph_.convert(clamps ? Op::ClampedCast : Op::Cast, first, other);
    }
    if (node.dtype == DType::Bool && below(2) == 0) {
      return graph_.apply(Op::Where,
                          {first, operand(other, node.shape), operand(other, node.shape)});
    }
    const NodeId second = operand(node.dtype, node.shape);
    const Op op = op_for(node.dtype);
    return below(5) == 0 ? graph_.apply(op, {second, first}) : graph_.apply(op, {first, second});
  }

  // A scalar that the language can prove to be from 0 to `last`.
  NodeId offset_up_to(int64_t last) {
    const NodeId value = operand(DType::I32, {});
    if (intervals_.of(value).within({0, last})) return value;
    if (below(2) == 0) return graph_.integer(below(last + 1));
    const NodeId positive = graph_.apply(Op::Max, {value, graph_.integer(0)});
    return graph_.apply(is_classic() ? Op::Mod : Op::FloorMod,
                        {positive, graph_.integer(last + 1)});
  }

  NodeId moved() {
    const NodeId id = recent();
    const Node& node = graph_[id];
    Shape shape(node.shape.begin(), node.shape.end());
    const bool is_small = node.size() <= 12 && shape.size() < 3;
    const int64_t kind = below(10);
    if (kind == 0 && is_small) {
      return graph_.stack(std::array{id, operand(node.dtype, shape), operand(node.dtype, shape)});
    }
    if (shape.empty()) return graph_.expand(id, below(2) == 0 ? Shape{4} : Shape{1, 2});
    switch (kind) {
      case 1: return graph_.index(id, std::array{offset_up_to(shape[0] - 1)});
      case 2:
        return graph_.reshape(id, one_of(std::array{Shape{node.size()}, Shape{1, node.size()},
                                                    Shape{node.size(), 1, 1}}));
      case 3: return permuted(id);
      case 4: return is_small ? padded(id) : window(id);
      case 7: return restacked(id);
      case 8: return computed_on_table(shape[0]);
      case 5: return window(id);
      case 6:
        return node.dtype == DType::Bool
                   ? id
                   : graph_.reduce(id, one_of(std::array{Op::Add, Op::Max}), 1);
      default:
        for (int64_t& extent : shape) extent += extent == 1 && is_small ? below(3) : 0;
        return graph_.expand(id, shape);
    }
  }

  // Now and then with an element out of place.
  NodeId restacked(NodeId id) {
    std::vector<NodeId> elements;
    for (int64_t i = 0; i < graph_[id].shape[0]; ++i) {
      elements.push_back(graph_.index(id, std::array{graph_.integer(below(8) == 0 ? 0 : i)}));
    }
    return graph_.stack(elements);
  }

  NodeId computed_on_table(int64_t size) {
    std::vector<NodeId> elements(size);
    for (NodeId& element : elements) element = graph_.integer(1 + below(5));
    values_.push_back(graph_.stack(elements));
    return computed();
  }

  NodeId permuted(NodeId id) {
    Shape order;
    for (size_t axis = 0; axis < graph_[id].shape.size(); ++axis) {
      order.insert(order.begin() + below(std::ssize(order) + 1), static_cast<int64_t>(axis));
    }
    return graph_.permute(id, order);
  }

  NodeId padded(NodeId id) {
    Shape pads(2 * graph_[id].shape.size());
    for (int64_t& amount : pads) amount = below(2);
    return graph_.pad(id, pads);
  }

  NodeId window(NodeId id) {
    Shape shape;
    std::vector<NodeId> offsets;
    for (int64_t extent : graph_[id].shape) {
      shape.push_back(extent - below(std::min<int64_t>(extent, 3)));
      offsets.push_back(offset_up_to(extent - shape.back()));
    }
    return graph_.window(id, offsets, shape);
  }

  std::mt19937 random_;
  Program program_;
  Graph& graph_;
  OracleIntervals intervals_;
  bool with_tensors_;
  std::vector<NodeId> values_;
};

}  // namespace uir
