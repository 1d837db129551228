// Where lowering is in the loops of a GPU kernel: the trip of each loop that is open.
#pragma once

#include "schedule/lower/cursor.h"
#include "schedule/lower/digits.h"

namespace uir::tiler {

using LoopList = std::vector<size_t>;

class GridCursor {
 public:
  GridCursor(const Site& site, const Kernel& kernel, const LoopPlan& plan);

  // The trips of the loops from `first` on, in the blocks that the open loops have picked.
  Shape trips_from(size_t first) const;

  // Calls body in each piece of a loop that one thread runs.
  void in_loop(size_t loop, const Body& body);
  void in_piece(size_t loop, const Piece& piece, const Body& body);
  // Calls body with `counter` standing for all these loops, which make these pieces.
  void in_digits(NodeId counter, const LoopList& loops, std::span<const Piece> pieces,
                 const Body& body);

  // The present trips of these loops, as the digits of one number.
  Linear position(const LoopList& loops, const Shape& trips) const;
  // An expression of the kernel at the present point. A point of the padding repeats a real one.
  NodeId value(NodeId expression, Replacements known = {}) const;
  // The offset of an output, which goes on into the padding.
  Linear place(NodeId offset) const;
  // `inside`, or else `outside` if a folded loop is in its padding.
  NodeId unless_padding(NodeId inside, NodeId outside) const;

  NodeId offset(Linear at) const;
  NodeId read(NodeId storage, const Linear& at) const {
    return site_.builder.read(storage, offset(at));
  }
  void write(NodeId storage, const Linear& at, NodeId value) const {
    site_.builder.write(storage, offset(at), value);
  }

 private:
  void at_trip(size_t loop, const Piece& piece, const Linear& trip, const Body& body);
  bool is_padded(size_t dim) const { return plan_.dims[dim].trips % plan_.padding[dim] != 0; }

  const Site& site_;
  const Kernel& kernel_;
  const LoopPlan& plan_;
  Graph& graph_;
  Shape extents_;               // by dim
  std::vector<Linear> starts_;  // by dim
  std::vector<Linear> trips_;   // by loop
  std::vector<Digits> digits_;
};

}  // namespace uir::tiler
