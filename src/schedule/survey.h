// How a kernel's expressions depend on its loops. Every choice of strategy is made from this.
#pragma once

#include "schedule/kernel.h"

namespace uir::tiler {

// One bit each, with one more for the accumulator.
constexpr size_t kMostLoops = 63;

class Survey {
 public:
  Survey(const Graph& graph, const Kernel& kernel);

  bool depends(NodeId id, const Dim& dim) const {
    return (mask_of(id) & mask_of(dim.counter)) != 0;
  }
  bool is_fixed(NodeId id) const { return mask_of(id) == 0; }
  bool uses_accumulator(NodeId id) const { return (mask_of(id) & kAccumulator) != 0; }
  // How far an offset moves for one trip of `dim`, if that is always the same.
  std::optional<int64_t> stride(NodeId offset, const Dim& dim) const;
  // Whether a vector along `dim` can be read in one go: its lanes are neighbours, or all the same.
  bool is_easy(NodeId read, const Dim& dim) const;
  // The kept loop along which every output is contiguous.
  std::optional<Dim> contiguous_dim() const;

  // The kernel's own nodes beneath some roots, in order of id.
  std::vector<NodeId> nodes_under(NodeIds roots) const;
  std::vector<NodeId> reads_under(NodeIds roots) const;
  // The largest parts of the update that do not use the accumulator, and for which `whole` holds.
  // Where it does not, their operands are tried. Reads are never taken apart.
  std::vector<NodeId> operands(const std::function<bool(NodeId)>& whole) const;

 private:
  static constexpr uint64_t kAccumulator = uint64_t{1} << kMostLoops;
  uint64_t mask_of(NodeId id) const;

  const Graph& graph_;
  const Kernel& kernel_;
  std::map<NodeId, uint64_t> masks_;
};

// Whether doing some points of these kernels again would change nothing: none of them reads what it
// or a later one writes.
bool can_repeat(const Graph& graph, std::span<const Kernel> kernels);

}  // namespace uir::tiler
