// Reverse-mode differentiation.
//
// The loss receives 1.0. Each node, users first, sums what it has received and passes a share to
// each operand that depends on the variable. The language fixes the order of the walk and of the
// sums, so a gradient is exact to the bit. The shares are ordinary nodes, which is all that a
// second derivative needs.
#pragma once

#include <map>
#include <memory>

#include "lang/types/site.h"

namespace uir {

struct Tape;

// Expands the gradients of one program. What a node receives from a loss is the same whatever the
// variable, so the gradients of one loss share that work.
class Gradients {
 public:
  NodeId expand(const Site& site);

 private:
  std::shared_ptr<Tape> take_tape(const Graph& graph, NodeId loss, NodeId variable);

  std::map<NodeId, std::shared_ptr<Tape>> tapes_;  // by loss
  size_t nodes_recorded_ = 0;
};

// What `user` passes to its operand number `operand`, when it has received `g` itself.
NodeId chain_rule(Graph& graph, NodeId user, size_t operand, NodeId g);

}  // namespace uir
