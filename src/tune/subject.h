// The program that is being tuned, and its builds.
#pragma once

#include <memory>

#include "driver/pass_options.h"
#include "run/native/loaded_kernel.h"
#include "tune/entries.h"

namespace uir::tuner {

// The whole program under one schedule file, ready to be timed.
struct Contender {
  Entries entries;
  LoadedKernel kernel;
  std::shared_ptr<char> weights;
  size_t weights_bytes;
  std::vector<NodeId> places;  // of the loops between its ticks
  double seconds_to_compile;
};

class Subject {
 public:
  Subject(const Program& program, const PassOptions& options);

  const tiler::Machine& machine() const { return tiling_.machine; }

  // What the choosers make of these numbers.
  Entries chosen_by(const tiler::Machine& machine) const;
  // The file's entries, and the choosers' for the other kernels. Throws InvalidProgram.
  Entries following(const tiler::ScheduleFile& file) const;

  // It goes by the entries' texts, so that what is timed is what will be saved. `seconds` limits
  // the C compiler, unless it is 0. Throws InvalidProgram and BuildError.
  Contender build(const Entries& entries, double seconds) const;

 private:
  TiledNest tiled_by(TileOptions options, const tiler::ScheduleFile* file) const;

  Program loops_;
  RenderOptions rendering_;
  TileOptions tiling_;
};

tiler::ScheduleFile as_file(const Entries& entries);

}  // namespace uir::tuner
