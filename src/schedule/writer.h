// Writes a kernel's expressions out as statements, inside loops of a strategy's choosing.
#pragma once

#include <set>

#include "loops/nest/builder.h"
#include "schedule/kernel.h"
#include "schedule/tile.h"

namespace uir::tiler {

// What every transformation works with.
struct Tiling {
  Graph& graph;
  Builder& builder;
  Bounds& bounds;
  const TileOptions& options;
  // The loop over blocks of rows that is being written, if any, and all that its kernels write.
  NodeId block_loop = kNoNode;
  std::set<NodeId> block_outputs;

  int64_t lanes() const { return options.target.lanes; }
  // With no threshold on work there is none on size either, so that small tests reach every path.
  bool is_eager() const { return options.min_work == 0; }
};

using AtIndex = std::function<void(const Linear& index)>;
using AtBlock = std::function<void(const Linear& start, int64_t size)>;

// Calls body for each of `trips` indices, in a loop.
void repeat(Tiling& tiling, int64_t trips, const char* name, const AtIndex& body,
            Axis axis = Axis::Loop);
// A loop over the whole blocks of `trips`, and then the smaller one that is left, if any.
void in_blocks(Tiling& tiling, int64_t trips, int64_t block, const char* name, const AtBlock& body,
               Axis axis = Axis::Loop);
// Whether whole blocks can cover `trips` with few indices done twice.
bool wastes_little(const Tiling& tiling, int64_t trips, int64_t block);
// in_blocks, for a body that may do an index twice. If that wastes little, every block is whole.
void in_overlapping_blocks(Tiling& tiling, int64_t trips, int64_t block, const char* name,
                           const AtBlock& body, Axis axis = Axis::Loop);
// Each index, in vectors as far as they go and then one by one. A few vectors are unrolled.
void in_lanes(Tiling& tiling, int64_t trips, const AtIndex& body);
inline int64_t rounded_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }
// A size from `least` to `most`, a multiple of `least`, that leaves nothing over if one can.
int64_t even_block(int64_t trips, int64_t least, int64_t most);

// A small array that strategies keep accumulators and staged values in.
class Scratch {
 public:
  Scratch(Tiling& tiling, DType dtype, int64_t size, const char* name)
      : tiling_(&tiling), storage_(tiling.builder.alloc(dtype, size, name)) {}

  NodeId storage() const { return storage_; }
  NodeId read(const Linear& at) const {
    return tiling_->builder.read(storage_, build(tiling_->graph, at));
  }
  void write(const Linear& at, NodeId value) const {
    tiling_->builder.write(storage_, build(tiling_->graph, at), value);
  }

 private:
  Tiling* tiling_;
  NodeId storage_;
};

class Writer {
 public:
  Writer(Tiling& tiling, const Kernel& kernel) : tiling_(tiling), kernel_(kernel) {}

  // Until it is bound again, a counter or any other node of the kernel stands for this.
  void bind(const Dim& dim, const Linear& index) {
    bound_[dim.counter] = build(tiling_.graph, index);
  }
  void bind(NodeId node, NodeId value) { bound_[node] = value; }
  void unbind(NodeId node) { bound_.erase(node); }
  // Calls body inside plain loops, with their counters bound.
  void in_loops(std::span<const Dim> loops, const std::function<void()>& body);

  NodeId value(NodeId expression);
  // The same, but still a template: its reads are not written out.
  NodeId specialized(NodeId expression);
  Linear index(const Linear& form);
  // One step of the fold on an element of `accumulators`.
  void update(const Scratch& accumulators, const Linear& at);
  void write_outputs(NodeId accumulated = kNoNode);
  // The whole kernel as plain loops: for the edges that vectors do not reach.
  void write_plain();
  // The plain code for one point of the kept loops, whose counters are bound.
  void write_point();

  // Computes a square of `expression` in vectors along `along`, and stores it transposed: the
  // element for trip a of `along` and trip b of `across` is at a * lanes + b.
  Scratch transposed(NodeId expression, const Dim& across, const Linear& first_across,
                     const Dim& along, const Linear& first_along);

 private:
  Tiling& tiling_;
  const Kernel& kernel_;
  Replacements bound_;
};

}  // namespace uir::tiler
