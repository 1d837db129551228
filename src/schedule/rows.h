// Splits a run of kernels into rows that have nothing to do with each other. Then they can go
// through all the kernels a few rows at a time, which keeps the data in cache, or on many threads.
#pragma once

#include <set>

#include "schedule/writer.h"

namespace uir::tiler {

struct Rows {
  int64_t count = 0;
  // Each kernel's outermost kept loop. A row is trips / count of its trips.
  Loops leads;
  // For each storage that moves with the rows: how far apart they are in it.
  std::map<NodeId, int64_t> strides;
  bool suit_threads = false;  // the language's rule for thread loops is stricter than independence
};

// None unless there are several rows, and each has its own part of all that the kernels write.
std::optional<Rows> find_rows(Tiling& tiling, std::span<const Kernel> kernels);

// Checks that all the accesses of one row stay within a stretch that no other row touches.
class Slices {
 public:
  explicit Slices(Tiling& tiling) : tiling_(tiling) {}

  // A row is `trips_per_row` trips of `counter`. `is_outside` tells the values that are the same
  // for all rows. Returns whether the storage's accesses still pass.
  bool add(NodeId storage, NodeId offset, NodeId counter, int64_t trips_per_row,
           const std::function<bool(NodeId)>& is_outside);
  bool starts_at_zero(NodeId storage) const;
  std::map<NodeId, int64_t> strides() const;

 private:
  // Row r is within base + r * stride + reach.
  struct Slice {
    int64_t stride;
    Linear base;
    Interval reach;
  };

  Tiling& tiling_;
  std::map<NodeId, Slice> slices_;
};

// The kernels on `size` rows from `first`. Each of `temporaries` is replaced by an alloc that holds
// only those rows, in the kernels and in the set.
std::vector<Kernel> slice_rows(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows,
                               const Linear& first, int64_t size, std::set<NodeId>& temporaries);

}  // namespace uir::tiler
