// Plain loops become fast loops, in three steps: recognize the kernels (runs.h), give each a
// schedule from a file or from the chooser (table.h, choose/), and lower them (lower/).
#pragma once

#include <memory>

#include "loops/nest/decision.h"
#include "loops/nest/nest.h"
#include "schedule/choose/machine.h"
#include "schedule/text.h"

namespace uir {

struct TileOptions {
  tiler::Machine machine;
  // Nests whose innermost statement runs fewer times than this are left alone.
  int64_t min_work = machine.min_work;
  // Kernels with less work than this get an empty schedule, for the sake of short C.
  int64_t plain_below = 0;
  bool fast_math = false;  // f32 sums may be reassociated
  bool threads = false;
  std::shared_ptr<const tiler::ScheduleFile> given;
};

// One use of a schedule.
struct Lowered {
  std::string id;
  std::vector<NodeId> places;  // the top-level statements of the plain nest that held its kernels
  NodeId first_node;           // its loops are among the nodes from this one to before `end_node`
  NodeId end_node;
};

struct Tiled {
  std::vector<Decision> decisions;         // what was done to each loop nest, or why nothing was
  std::vector<tiler::Schedule> schedules;  // one for each distinct kernel, or run of fused ones
  std::vector<int64_t> works;              // of each kernel that the chooser gave steps to
  std::vector<Lowered> lowered;
};

// The nest must have no tensor ops. Throws InvalidProgram for a fault in the given schedules.
Tiled tile(Nest& nest, const TileOptions& options);

}  // namespace uir
