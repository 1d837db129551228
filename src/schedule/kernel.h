// A loop nest, reduced to what it computes.
//
//   for each point of the kept loops, in any order:
//     accumulator = initial
//     for each point of the folded loops, in order:  accumulator = update
//     write the outputs
//
// The points are independent, so a transformation is free to block, reorder and vectorize the kept
// loops. As long as it leaves the order of the folded ones alone, it keeps every bit.
//
// A kernel's expressions are templates. Their counters belong to no loop and their reads to no
// statement, until writer.h writes them out.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "loops/nest/linear.h"
#include "loops/nest/nest.h"

namespace uir::tiler {

struct Dim {
  NodeId counter;
  int64_t trips;
  friend bool operator==(const Dim&, const Dim&) = default;
};
using Loops = std::vector<Dim>;

int64_t saturating_product(int64_t a, int64_t b);
int64_t trips_of(const Loops& loops);
Loops joined(Loops outer, const Loops& inner);
Loops without(Loops loops, const Dim& dim);
// The position of a point in row-major order.
Linear position_in(const Loops& loops);

struct Output {
  NodeId storage;
  NodeId offset;
  NodeId value;
};

struct Kernel {
  Origin origin;
  NodeId first_node = 0;  // lower ids are values from outside the nest
  Loops kept;
  Loops folded;
  NodeId accumulator = kNoNode;  // stands for its value in `update` and in the outputs
  NodeId initial = kNoNode;
  NodeId update = kNoNode;
  std::vector<Output> outputs;

  bool folds() const { return accumulator != kNoNode; }
  int64_t work() const;
  // Every expression of the kernel.
  std::vector<NodeId> roots() const;
};

NodeId template_read(Graph& graph, NodeId storage, NodeId offset);
Dim template_dim(Graph& graph, int64_t trips);

// Copies an expression with some nodes replaced. `replaced` also remembers the copies made.
using Replacements = std::map<NodeId, NodeId>;
using MakeRead = std::function<NodeId(NodeId storage, const Linear& offset)>;
NodeId substitute(Graph& graph, NodeId first_node, NodeId root, Replacements& replaced,
                  const MakeRead& read);

// Storage that a smaller one stands in for, from `start` on.
struct Relocation {
  NodeId storage;
  Linear start;
};
// The part of a kernel in which `dim` runs for `trips` from `start`.
Kernel slice(Graph& graph, Kernel kernel, Dim dim, const Linear& start, int64_t trips,
             const std::map<NodeId, Relocation>& relocations = {});

}  // namespace uir::tiler
