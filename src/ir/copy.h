// A second program, for a pass that consumes one which is still needed.
#pragma once

#include "ir/program.h"

namespace uir {

// Every node keeps its id, used or not.
inline Program copy_of(const Program& program) {
  Program copy = program.sibling();
  for (NodeId id = 0; id < program.graph.size(); ++id) copy.graph.add(program.graph[id]);
  copy.buffers = program.buffers;
  copy.asserts = program.asserts;
  copy.out = program.out;
  return copy;
}

}  // namespace uir
