// Splits a run of kernels into rows that have nothing to do with each other. Then they can go
// through all the kernels a few rows at a time, which keeps the data in cache, or on many threads.
#pragma once

#include <optional>
#include <set>

#include "schedule/kernel.h"

namespace uir::tiler {

struct Rows {
  int64_t count = 0;
  // Each kernel's outermost kept loop. A row is trips / count of its trips.
  DimList leads;
  // For each storage that moves with the rows: how far apart they are in it.
  std::map<NodeId, int64_t> strides;
  bool suit_threads = false;  // the language's rule for thread loops is stricter than independence

  int64_t trips_per_row(size_t kernel) const { return leads[kernel].trips / count; }
};

// The outermost loop over the output, of a kernel that has kept loops.
Dim lead_of(const Graph& graph, const Kernel& kernel);

// None unless there are several rows, and each has its own part of all that the kernels write.
std::optional<Rows> find_rows(const Graph& graph, Bounds& bounds, Kernels kernels);

// The same, for the rows that these loops of the kernels make.
std::optional<Rows> rows_along(const Graph& graph, Bounds& bounds, Kernels kernels, DimList leads);

// A root that needs one kernel of a fused loop gets them all, so none may bring an error along.
bool may_fail(const Graph& graph, Bounds& bounds, const Kernel& kernel);

// Checks that all the accesses of one row stay within a stretch that no other row touches.
class Slices {
 public:
  Slices(const Graph& graph, Bounds& bounds) : graph_(graph), bounds_(bounds) {}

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

  const Graph& graph_;
  Bounds& bounds_;
  std::map<NodeId, Slice> slices_;
};

}  // namespace uir::tiler
