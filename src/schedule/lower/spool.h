// Where the results of a thread loop wait, if its trips do not each write one stretch of the output
// as the language demands. Each trip fills a stretch of a new buffer, and a copy follows the loop.
#pragma once

#include "schedule/lower/cursor.h"

namespace uir::tiler {

class Spool {
 public:
  // Tells the plan what stands for the trip in the new offsets.
  Spool(const Site& site, const Kernel& kernel, LoopPlan& plan);

  // The kernel, but writing to the spool.
  const Kernel& writer() const { return writer_; }
  void copy_out() const;

 private:
  void copy_blocks(int64_t first, int64_t count, int64_t extent) const;

  const Site& site_;
  const Kernel& kernel_;
  const Dim shared_;
  const int64_t block_;
  const NodeId trip_;
  Kernel writer_;
};

}  // namespace uir::tiler
