// An offset as the rules for GPUs see it: split at its adds and its views, with nothing folded.
#pragma once

#include <functional>
#include <map>

#include "ir/graph.h"

namespace uir {

// How often each term is added. Shared adds can double that at each level, so it saturates.
using Terms = std::map<NodeId, int64_t, std::greater<>>;

// Of a view, from the start of its storage. A whole version has none.
inline Terms terms_of(const Graph& graph, NodeId memory) {
  constexpr int64_t kMostTimes = int64_t{1} << 31;
  Terms terms{{memory, 1}};
  // Operands have lower ids, so they join the map ahead of this loop.
  for (auto term = terms.begin(); term != terms.end();) {
    const Node& node = graph[term->first];
    if (node.op == Op::View || node.op == Op::Add) {
      for (NodeId part : node.operands)
        terms[part] = std::min(terms[part] + term->second, kMostTimes);
    }
    term = is_memory(node.op) || node.op == Op::Add ? terms.erase(term) : std::next(term);
  }
  return terms;
}

}  // namespace uir
