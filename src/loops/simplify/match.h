// Binds a pattern's variables to nodes, in every way that commutativity allows.
//
// The search backtracks over the whole pattern, not within each subpattern. So an order of operands
// that suits one subpattern is still undone when a variable turns out wrong in a later one.
#pragma once

#include <functional>
#include <vector>

#include "loops/simplify/rule.h"

namespace uir {

// The node for each of a rule's variables.
using Bindings = std::vector<NodeId>;

// Whether the node has the term's op, literal or kind of value. Operands are not looked at.
bool head_matches(const Term& term, const Rule& rule, const Graph& graph, NodeId id);
// Whether two nodes can stand for one variable.
bool same_value(const Graph& graph, NodeId a, NodeId b);

// Calls `accept` with each match until that returns true, and says whether it did.
bool find_match(const Rule& rule, const Graph& graph, NodeId id,
                const std::function<bool(const Bindings&)>& accept);

}  // namespace uir
