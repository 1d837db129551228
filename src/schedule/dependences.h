// How a kernel's expressions depend on its loops. Choosers look at this, and so do the checks that
// a step is legal.
#pragma once

#include <optional>
#include <set>

#include <absl/container/flat_hash_map.h>

#include "schedule/kernel.h"

namespace uir::tiler {

// One bit each, with one more for the accumulator.
constexpr size_t kMostDims = 63;

class Dependences {
 public:
  Dependences(const Graph& graph, const Kernel& kernel);

  bool depends(NodeId id, const Dim& dim) const {
    return (mask_of(id) & mask_of(dim.counter)) != 0;
  }
  bool is_fixed(NodeId id) const { return mask_of(id) == 0; }
  bool uses_accumulator(NodeId id) const { return (mask_of(id) & kAccumulator) != 0; }

  // How far an offset moves for one trip of `dim`, if that is always the same.
  std::optional<int64_t> stride(NodeId offset, const Dim& dim) const;
  // Whether a vector along `dim` can be read in one go: its lanes are neighbours, or all the same.
  bool is_easy(NodeId read, const Dim& dim) const;
  bool are_easy(NodeIds roots, const Dim& dim) const;
  bool are_outputs_contiguous(const Dim& dim) const;
  // The longest kept loop along which they are.
  std::optional<Dim> contiguous_dim() const;

  // The largest parts of the kernel's body that do not use the accumulator, and for which `whole`
  // holds. Where it does not, their operands are tried. Inputs are never taken apart.
  std::vector<NodeId> operands(const std::function<bool(NodeId)>& whole) const;

  // Whether the update is `accumulator OP term`, for an OP that may be done in any order.
  bool is_unordered(bool fast_math) const;

 private:
  static constexpr uint64_t kAccumulator = uint64_t{1} << kMostDims;

  uint64_t mask_of(NodeId id) const;

  const Graph& graph_;
  const Kernel& kernel_;
  absl::flat_hash_map<NodeId, uint64_t> masks_;
};

// The kernel's own nodes beneath some roots, each after its operands.
std::vector<NodeId> nodes_under(const Graph& graph, const Kernel& kernel, NodeIds roots);
std::vector<NodeId> reads_under(const Graph& graph, const Kernel& kernel, NodeIds roots);
std::set<NodeId> storage_read_by(const Graph& graph, const Kernel& kernel);

// Whether these values can be computed at compile time, for every trip of the kernel's loops.
bool are_constant(const Graph& graph, const Kernel& kernel, NodeIds values);

// An input takes an element from memory or from a table.
inline bool is_input(const Node& node) { return node.op == Op::Read || node.op == Op::Index; }
// Those of the kernel's body, from left to right. A schedule calls them $1, $2 and so on.
std::vector<NodeId> inputs_of(const Graph& graph, const Kernel& kernel);

// Whether doing some points of these kernels again would change nothing: none of them reads what it
// or a later one writes.
bool can_repeat(const Graph& graph, Kernels kernels);

}  // namespace uir::tiler
