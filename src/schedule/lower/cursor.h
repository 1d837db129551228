// Where lowering is in a kernel's loops: the block of each dim that the open loops have picked.
#pragma once

#include "schedule/lower/blocks.h"
#include "schedule/lower/lower.h"

namespace uir::tiler {

using Body = std::function<void()>;

class Cursor {
 public:
  Cursor(const Site& site, const Kernel& kernel, const LoopPlan& plan);

  const Site& site;
  const Kernel& kernel;
  const LoopPlan& plan;

  const IndexBlock& block_of_dim(size_t dim) const { return of_dim_[dim]; }
  // The block that an open loop has picked.
  const IndexBlock& block_of_loop(size_t loop) const { return of_loop_[loop]; }

  // Calls body for each copy of it that one of the plan's loops needs. `repeat` makes the loop.
  void in_loop(size_t loop, const Repeat& repeat, const Body& body);
  // The same with a real loop. In a tile, it may go over the padding too.
  void in_loop(size_t loop, Axis axis, bool with_padding, const Body& body);
  // Calls body with these indices of a dim, in place of those that the open loops have picked.
  void in_block(size_t dim, IndexBlock block, const Body& body);

  // An expression of the kernel at the start of the present blocks. Its reads are written out.
  NodeId value(NodeId expression, Replacements known = {}) const;
  // The same, but as a template for another kernel.
  NodeId specialized(NodeId expression, Replacements known = {}) const;
  // Every value is read before any is written, since an output may also be an input.
  void write_outputs(const Replacements& known) const;

  // An alloc with a cell for each point of these extents. Throws IllegalStep if there are too many.
  NodeId alloc(DType dtype, const Shape& extents, const char* role, StatementId line) const;
  NodeId read(NodeId storage, const Linear& at) const;
  void write(NodeId storage, const Linear& at, NodeId value) const;

 private:
  void bind_counters(Replacements& known) const;

  std::vector<IndexBlock> of_dim_;
  std::vector<IndexBlock> of_loop_;
};

// Lowers a kernel that a step has made. If the step has no steps for it, the chooser's are taken.
void lower_derived(const Site& site, const Kernel& kernel, OptionalSteps& steps);

}  // namespace uir::tiler
