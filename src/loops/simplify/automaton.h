// Finds the rules whose shape fits a node, at a cost that does not grow with the number of rules.
//
// This is a bottom-up tree automaton. Every distinct subpattern is an item, and a node's state is
// the set of items that it matches. That set depends only on the node's op and dtype and on its
// operands' states, so it is worked out once for each such combination and looked up from then on.
// The table starts empty: a program meets only a few of the states that there could be.
//
// Items do not know variables by name, so a state says nothing of repeated variables or of guards.
// match.h settles those.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "loops/simplify/rule.h"

namespace uir {

class Automaton {
 public:
  using State = uint32_t;

  // The rules must outlive it. A native one is a candidate at every value.
  explicit Automaton(const std::vector<Rule>& rules);
  ~Automaton();

  // The state of a node, given the state of each node before it.
  State step(const Graph& graph, NodeId id, const std::vector<State>& states);
  // The rules whose whole pattern is in the state, in their order.
  const std::vector<const Rule*>& candidates(State state) const;
  // The state's items as text, with _ for any value and # for any constant.
  std::vector<std::string> match_set(State state) const;

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

// Each node's state. It follows the graph as it grows.
class States {
 public:
  States(Automaton& automaton, const Graph& graph) : automaton_(automaton), graph_(graph) {}

  const std::vector<const Rule*>& candidates(NodeId id) { return automaton_.candidates(of(id)); }
  std::vector<std::string> match_set(NodeId id) { return automaton_.match_set(of(id)); }

 private:
  Automaton::State of(NodeId id);

  Automaton& automaton_;
  const Graph& graph_;
  std::vector<Automaton::State> states_;
};

}  // namespace uir
