// What is worked out once about a nest, before any of its C is written.
#pragma once

#include "emit/emit.h"
#include "emit/lanes.h"
#include "emit/prefetch.h"
#include "emit/storage.h"
#include "loops/nest/timeline.h"

namespace uir::emit {

struct Context {
  // Throws InvalidInput if a buffer depends on a param.
  Context(const Nest& nest, const EmitOptions& emit_options);

  const Program& program;
  const Graph& graph;
  const EmitOptions& options;
  const Block body;  // only what the buffers need
  const Timeline timeline;
  Bounds bounds;
  const Lanes lanes;
  const StoragePlan storage;
  const PrefetchPlan prefetches;
  // The values that get a variable. The others are written out where they are used.
  const std::vector<bool> is_named;

  uint32_t line_of(NodeId id) const;
  // What to call a node, before clashes are seen to.
  std::string wanted_name(NodeId id) const;
};

}  // namespace uir::emit
