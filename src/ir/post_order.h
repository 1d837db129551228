// A depth-first walk that keeps its own stack, so that a long chain cannot overflow the real one.
#pragma once

#include <utility>
#include <vector>

#include "ir/graph.h"

namespace uir {

// Calls finish(id) on `root` and what it uses, operands first and left to right. It does not enter
// a node for which is_done(id) holds, and finish must make that hold.
template <typename IsDone, typename Finish>
void post_order(const Graph& graph, NodeId root, IsDone is_done, Finish finish) {
  constexpr size_t kUsualDepth = 16;
  if (is_done(root)) return;
  std::vector<std::pair<NodeId, uint32_t>> path;
  path.reserve(kUsualDepth);
  path.emplace_back(root, 0);
  while (!path.empty()) {
    const NodeId id = path.back().first;
    const size_t next = path.back().second++;
    const NodeIds operands = graph[id].operands;
    if (next == operands.size()) {
      path.pop_back();
      finish(id);
    } else if (!is_done(operands[next])) {
      path.emplace_back(operands[next], 0);
    }
  }
}

}  // namespace uir
