// A loop nest, reduced to what it computes.
//
//   for each point of the kept loops, in any order:
//     accumulator = initial
//     for each point of the folded loops, in order:  accumulator = update
//     write the outputs
//
// The points are independent, so a schedule is free to block, reorder and vectorize the kept
// loops. As long as it leaves the order of the folded ones alone, it keeps every bit.
//
// A kernel's expressions are templates. Their counters belong to no loop and their reads to no
// statement, until they are lowered.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "loops/nest/linear.h"

namespace uir::tiler {

// One of a kernel's own loops.
struct Dim {
  NodeId counter;
  int64_t trips;
  int64_t full_trips;  // more than `trips` where the kernel is what a block has left over
  std::string name;

  friend bool operator==(const Dim& a, const Dim& b) { return a.counter == b.counter; }
};
using DimList = std::vector<Dim>;

int64_t saturating_product(int64_t a, int64_t b);
inline int64_t blocks_in(int64_t trips, int64_t block) { return (trips + block - 1) / block; }
inline int64_t rounded_up(int64_t trips, int64_t block) { return blocks_in(trips, block) * block; }
int64_t trips_of(const DimList& dims);
DimList joined(DimList outer, const DimList& inner);
DimList without(DimList dims, const Dim& dim);

struct Output {
  NodeId storage;
  NodeId offset;
  NodeId value;
};

struct Kernel {
  Origin origin;
  NodeId first_node = 0;  // lower ids are values from outside the nest
  DimList kept;
  DimList folded;
  NodeId accumulator = kNoNode;  // stands for its value in `update` and in the outputs
  NodeId initial = kNoNode;
  NodeId update = kNoNode;
  std::vector<Output> outputs;
  std::set<NodeId> constants;  // the storage that it reads and that is known at compile time

  bool folds() const { return accumulator != kNoNode; }
  DimList dims() const { return joined(kept, folded); }
  int64_t work() const { return trips_of(dims()); }
  // Every expression of the kernel.
  std::vector<NodeId> roots() const;
  // Those that the innermost loop computes: the update, or without one, the outputs' values.
  std::vector<NodeId> body() const;
};
using Kernels = std::span<const Kernel>;

NodeId template_read(Graph& graph, NodeId storage, const Linear& offset);
Dim template_dim(Graph& graph, int64_t trips, std::string name = "");

// Copies an expression with some nodes replaced. `replaced` also remembers the copies made. The
// copy is a template too, unless `read` makes real reads.
using Replacements = std::map<NodeId, NodeId>;
using MakeRead = std::function<NodeId(NodeId storage, const Linear& offset)>;
NodeId substitute(Graph& graph, NodeId first_node, NodeId root, Replacements& replaced,
                  const MakeRead& read = nullptr);

// Storage that a smaller one stands in for, from `start` on.
struct Relocation {
  NodeId storage;
  Linear start;
};

// The part of a kernel in which `part` takes the place of its kept loop `dim`, from `start` on.
Kernel slice(Graph& graph, Kernel kernel, const Dim& dim, const Dim& part, const Linear& start,
             const std::map<NodeId, Relocation>& relocations);

}  // namespace uir::tiler
