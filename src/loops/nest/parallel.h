// Thread loops and GPU loops. Their rules go by the form of offsets, so a pass either keeps that
// form or makes the loops plain, which never changes what they mean.
#pragma once

#include <functional>

#include "loops/nest/nest.h"

namespace uir {

inline bool is_gpu_loop(const Graph& graph, NodeId statement) {
  return graph[statement].op == Op::Range && is_gpu_axis(graph[statement].axis());
}

// Makes plain each loop for which `is_chosen` holds, and every thread or GPU loop inside it. An
// alloc that one of them owned is cleared on each trip instead.
void make_plain(Nest& nest, const std::function<bool(const Statement& loop)>& is_chosen);

// Marks the statements of the GPU loops.
std::vector<bool> find_gpu_statements(const Nest& nest);

// Marks the integers whose form or interval shows in the `offsets`, which include trip counts.
std::vector<bool> parts_of_offsets(const Graph& graph, NodeIds offsets);

}  // namespace uir
