// Finds the kernel in a loop nest, whether rangeify wrote it or a person did.
#pragma once

#include <optional>

#include <map>
#include <string>

#include "loops/nest/nest.h"
#include "schedule/kernel.h"

namespace uir::tiler {

// How many reads and writes each storage has.
using AccessCounts = std::map<NodeId, size_t>;
AccessCounts count_accesses(const Graph& graph, std::span<const Statement> statements);

struct Recognized {
  std::optional<Kernel> kernel;
  const char* obstacle = nullptr;  // why there is none
};

// `in_program` tells scratch that only this nest uses from memory that must keep its contents.
// `strip` takes the place of the loop's own trip count.
Recognized recognize(Graph& graph, const Statement& loop, const AccessCounts& in_program,
                     std::optional<int64_t> strip = {});

}  // namespace uir::tiler
