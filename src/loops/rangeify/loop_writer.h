// Writes the loops that compute a tensor, and keeps track of where each old node's value now is.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "loops/nest/builder.h"
#include "loops/rangeify/plan.h"
#include "loops/rangeify/positions.h"

namespace uir {

// Element p of a tensor is at storage[start + p], or where `order` takes start + p.
struct Place {
  NodeId storage = kNoNode;
  Linear start;
  const Layout* order = nullptr;
  const Layout* box = nullptr;  // p is first taken to its position in a larger tensor
  bool accumulates = false;     // a write adds to what is there
  bool adds_zero = false;
};

class LoopWriter {
 public:
  LoopWriter(const Graph& from, const Plan& plan, Builder& builder);

  // The new node for a scalar, for storage, or for a table (flattened).
  NodeId copy(NodeId id);
  // Says where the elements of a tensor read are.
  void set_place(NodeId id, Place place) { places_[id] = std::move(place); }
  const Place& place_of(NodeId id) const { return places_.at(id); }

  // Computes a stored or a picked node.
  void materialize(NodeId id);
  void write(NodeId value, const Place& destination);
  // The orders that some kernel could follow only by dividing.
  const std::set<const Layout*>& awkward_orders() const { return awkward_orders_; }

 private:
  // One element of one node, which the kernel needs on each trip.
  struct Element {
    Linear position;
    Positions::Located source;  // for a node with a layout, a stack, or a leaf in memory
    NodeId choice = kNoNode;    // of a stack's operands
    NodeId value = kNoNode;
  };
  // The elements that one expression is made of, users first.
  struct Trace {
    NodeId opened;  // the node that the kernel is for, so not a leaf although it is stored
    std::map<NodeId, std::vector<Element>, std::greater<>> elements;
    std::map<std::vector<int64_t>, size_t> indices;  // into those lists, by node and position
    NodeId reduce = kNoNode;
  };
  struct Loops {
    std::vector<NodeId> counters;
    Linear position;
  };
  struct LoopNest {
    Loops kept;
    Loops folded;
    Linear destination;
    Trace outer;
    Trace inner;  // beneath the reduce
  };

  void scatter_term(NodeId term, Place destination);
  void patch(NodeId id, Place destination);
  void fill(Scalar value, int64_t size, const Place& destination);
  void spread(const Node& stack, const Place& destination);
  NodeId compute(NodeId value, NodeId opened, const Place& destination);
  LoopNest shape_kernel(NodeId value, NodeId opened, const Place& destination);
  bool split_for_division(const LoopNest& kernel, Shape& kept, Shape& folded);
  void begin_loops(const LoopNest& kernel, const Place& destination);
  Linear offset_in(const Place& place, Linear position);
  Loops make_loops(Dims trips, const char* (*name)(size_t));
  NodeId fold(const Node& reduce, const Loops& loops, Trace& term);
  NodeId nested_fold(const Node& reduce, const Linear& position);

  bool is_leaf(NodeId id, const Trace& trace) const;
  Trace trace(NodeId root, NodeId opened, const Linear& position);
  NodeId evaluate(Trace& trace);
  NodeId combine(NodeId id, const Element& element, const Trace& trace);
  NodeId leaf(NodeId id, const Element& element);
  NodeId copy_scalar(const Node& node);

  const Graph& from_;
  const Plan& plan_;
  Builder& builder_;
  Graph& graph_;
  Positions positions_;
  std::vector<NodeId> copy_;
  std::map<NodeId, Place> places_;
  std::set<const Layout*> awkward_orders_;
  std::vector<const Layout*> dividing_orders_;  // in the present attempt at a kernel
};

}  // namespace uir
