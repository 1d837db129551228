// Every decision about a nest's C, made before any of it is printed. Each member is the result of
// one small pass, which may look at the members above it. The printer only reads them.
#pragma once

#include <absl/container/inlined_vector.h>

#include "emit/prepare/functions.h"
#include "emit/prepare/gpu_memory.h"
#include "emit/prepare/instructions.h"
#include "emit/prepare/landmarks.h"
#include "emit/prepare/launches.h"
#include "emit/prepare/multiply_adds.h"
#include "emit/prepare/offsets.h"
#include "emit/prepare/prefetch.h"
#include "emit/prepare/storage.h"
#include "emit/prepare/unrolling.h"
#include "emit/prepare/variables.h"
#include "emit/prepare/vectors.h"
#include "loops/nest/constants.h"
#include "loops/nest/target.h"
#include "loops/nest/timeline.h"

namespace uir::emit {

using Operands = absl::InlinedVector<NodeId, 4>;

struct Plan {
  // Throws InvalidInput if the nest can have no C.
  Plan(const Nest& whole_nest, const Target& its_target, bool may_fuse);
  // For the narrower target's twins of the functions of `wide`.
  Plan(const Plan& wide, const Target& narrower);

  const Nest& nest;
  const Graph& graph;
  const Target& target;
  const bool fast_math;
  const Constants constants;
  const Block body;  // only what the buffers need at run time
  const Timeline timeline;
  mutable Bounds bounds;

  Offsets offsets;
  GpuMemory gpu_memory;
  MultiplyAdds multiply_adds;
  Instructions instructions;
  Launches launches;
  Vectors vectors;
  Prefetches prefetches;
  Storage storage;
  Variables variables;
  Unrolling unrolling;
  Functions functions;
  Landmarks landmarks;

  const Linear& offset(NodeId access) const { return offsets[timeline.time_of(access)]; }
  // The values that a node's C mentions. Those of an access start with its offset's atoms.
  Operands operands_of(NodeId id) const;

  bool is_loop(const Statement& statement) const { return graph[statement.node].op == Op::Range; }
  bool is_loop(const Statement& statement, Axis axis) const {
    return is_loop(statement) && graph[statement.node].axis() == axis;
  }
  int64_t most_trips(NodeId loop) const { return bounds.of(loop).hi + 1; }
  bool runs_once(NodeId loop) const { return graph.integer_value(graph[loop].operands[0]) == 1; }
  // How many loops are around a value.
  size_t depth_of(NodeId value) const { return timeline.depth_of(timeline.home_of(value)); }
  bool is_in_phase(NodeId value) const;
  // The time of the last statement in this one.
  Time end_of(const Statement& statement) const;
  // The course allows no `for` in the C of a program that has no loop.
  bool has_loops() const;
  // Whether multiply-adds are fused only in code that is tuned for the target.
  bool fuses_on_some_cpus() const { return fast_math && !target.feature.empty(); }
  bool is_read_only(NodeId memory) const {
    return constants.storage.contains(memory) || marks_of(graph, memory).is_read_only();
  }
  uint32_t line_of(NodeId id) const;

  // As post_order, but over `operands_of`.
  template <typename IsDone, typename Finish>
  void walk(NodeId root, IsDone is_done, Finish finish) const {
    absl::InlinedVector<std::pair<NodeId, bool>, 16> pending{{root, false}};
    while (!pending.empty()) {
      const auto [id, is_ready] = pending.back();
      pending.pop_back();
      if (is_ready) {
        finish(id);
      } else if (!is_done(id)) {
        pending.emplace_back(id, true);
        const Operands operands = operands_of(id);
        for (size_t i = operands.size(); i-- > 0;) pending.emplace_back(operands[i], false);
      }
    }
  }

 private:
  void prepare();
};

// What a map holds for a key, or else an empty value.
template <typename Map>
const typename Map::mapped_type& entry_of(const Map& map, NodeId key) {
  static const typename Map::mapped_type kNone{};
  const auto entry = map.find(key);
  return entry == map.end() ? kNone : entry->second;
}

}  // namespace uir::emit
