// The accumulators of a fold: a cell for each point of the kept loops that lie inside it, and with
// `parts`, for each part. This writes the loops that start them, and those that hand them on.
#pragma once

#include "schedule/lower/cursor.h"

namespace uir::tiler {

class Accumulators {
 public:
  // Sets them up before the loop `first`. They go on from `outer`, or else from the initial value.
  Accumulators(Cursor& cursor, size_t first, const Accumulators* outer);

  // The cell for the present point.
  NodeId read() const { return cursor_.read(storage_, position()); }
  void write(NodeId value) const { cursor_.write(storage_, position(), value); }

  // After the folded loops: hands the results to `outer`, or else writes the kernel's outputs.
  void finish() const;

 private:
  enum class Walk : uint8_t {
    Tile,    // the schedule's own loops, with their axes, and over any padding
    Points,  // plain loops around the innermost one, and only the points that exist
  };

  void lay_out();
  void start();
  void merge_parts() const;
  Linear position() const;
  Linear position_of_point() const;
  int64_t stride_of_parts() const;
  void each_cell(Walk walk, const Body& body, size_t next = 0) const;
  void each_part(const std::function<void(const Linear&)>& body, size_t next = 0,
                 const Linear& part = {}) const;
  NodeId copied(NodeId from, const char* role) const;
  NodeId allocate(const char* role) const;

  Cursor& cursor_;
  const LoopPlan& plan_;
  const Accumulators* outer_;
  const size_t first_;
  const bool is_tile_;
  std::vector<size_t> kept_;   // the kept loops from `first` on
  std::vector<size_t> parts_;  // and the loops that are parts
  // The cells are row-major over the last loop of each of those dims.
  std::vector<size_t> layout_;
  Shape extents_;
  Shape strides_;
  std::vector<Linear> starts_;
  bool is_padded_ = false;
  NodeId storage_ = kNoNode;
};

}  // namespace uir::tiler
