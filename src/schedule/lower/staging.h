// Carries out a `stage` step: copies values into buffers, and finds them there again.
//
// A blocked layout over sizes that do not divide is ragged. So there is a buffer for each
// rectangular piece of it: each choice of the whole blocks or the tail, for each of its loops.
// A copy of constants goes ahead of the whole kernel, from where the emitter does it at compile
// time.
#pragma once

#include "schedule/lower/cursor.h"

namespace uir::tiler {

class StagedValues {
 public:
  // Writes the copies, for all that the loops from `stage.before` on will need.
  StagedValues(Cursor& cursor, const StagePlan& stage);

  // In the innermost loop: reads each value from its buffer.
  void read_into(Replacements& known) const;

 private:
  struct Piece {
    std::vector<NodeId> buffers;  // one for each value
    Shape strides;                // one for each loop of the layout
  };
  using PieceKey = std::vector<bool>;  // which loops of the layout are in their tails

  void copy_pieces(std::span<const size_t> loops, DimList& dims);
  void copy_piece(const DimList& dims);
  std::vector<NodeId> write_copy(Kernel copy, const Shape& extents) const;
  std::vector<NodeId> constant_copy(const Kernel& copy, const Shape& extents) const;
  bool is_same_for_every_block(const Kernel& copy) const;
  PieceKey present_piece() const;
  Linear coordinate(size_t loop) const;

  Cursor& cursor_;
  const StagePlan& stage_;
  std::vector<Linear> starts_;  // of each dim, where the copy was made
  std::map<PieceKey, Piece> pieces_;
};

}  // namespace uir::tiler
