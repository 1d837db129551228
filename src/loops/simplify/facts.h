// What rules may ask about the graph that is being rewritten. It follows the graph as it grows.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/program.h"
#include "loops/nest/bounds.h"
#include "loops/simplify/guard.h"
#include "loops/simplify/live_ops.h"

namespace uir {

// A constant, or a tensor that is one constant throughout. Rules treat the two alike.
std::optional<Scalar> constant_of(const Graph& graph, NodeId id);

class Facts {
 public:
  explicit Facts(Program& program)
      : program_(program), bounds_(program.graph), live_(program.graph) {}

  Program& program() { return program_; }
  Graph& graph() { return program_.graph; }
  Dialect dialect() const { return program_.header.dialect; }
  Bounds& bounds() { return bounds_; }
  LiveOps& live() { return live_; }

  // A constant of this shape, as the program's level of the language can write it.
  NodeId filled(Scalar value, Dims shape);
  // The node's value, if it is elementwise on constants and is not a runtime error.
  std::optional<Scalar> folded(NodeId id) const;
  // None for an f32 that is not a constant.
  std::optional<Known> known(NodeId id);
  // How many adds, and muls by constants, make up this sum if it is written out as a tree.
  int sum_size(NodeId id) { return entry(id).sum_size; }

  // Says that a read finds the value that an earlier write put there.
  void set_stored_value(NodeId read, NodeId value) { stored_values_[read] = value; }
  NodeId stored_value(NodeId read) const;

 private:
  struct Entry {
    uint32_t factor;
    uint8_t sum_size;
  };

  Entry& entry(NodeId id);
  uint32_t derive_factor(NodeId id);
  uint8_t derive_sum_size(const Node& node) const;

  Program& program_;
  Bounds bounds_;
  LiveOps live_;
  std::vector<Entry> entries_;
  std::map<NodeId, NodeId> stored_values_;
};

}  // namespace uir
