// Splits a run of kernels into rows that have nothing to do with each other. Then they can go
// through all the kernels a few rows at a time, which keeps the data in cache, or on many threads.
#pragma once

#include <set>

#include "tile/writer.h"

namespace uir::tiler {

struct Rows {
  int64_t count = 0;
  // Each kernel's outermost kept loop. A row is trips / count of its trips.
  Loops leads;
  // For each storage that moves with the rows: row r has the elements from r * stride on.
  std::map<NodeId, int64_t> strides;
};

// None unless there are several rows, and each has its own part of all that the kernels write.
std::optional<Rows> find_rows(Tiling& tiling, std::span<const Kernel> kernels);

// Whether `offset` stays within the `stride` elements from counter * stride on. Returns the stride.
std::optional<int64_t> slice_stride(Tiling& tiling, NodeId offset, NodeId counter);

// The kernels on `size` rows from `first`. Each of `temporaries` is replaced by an alloc that holds
// only those rows, in the kernels and in the set.
std::vector<Kernel> slice_rows(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows,
                               const Linear& first, int64_t size, std::set<NodeId>& temporaries);

}  // namespace uir::tiler
