#include "schedule/choose/machine.h"

#include <algorithm>
#include <array>

#include "loops/nest/target.h"

namespace uir::tiler {

bool Machine::is_gpu() const { return target_named(target).is_gpu; }

const Machine& machine_for(std::string_view target) {
  // Target, lanes, registers, vectors of math, vectors of ordered sums.
  static constexpr auto kMachines = std::to_array<Machine>({
      {"avx512", 16, 32, 2, 1},
      {"avx2", 8, 16, 4, 2},
      {"sse2", 4, 16, 4, 2},
      {"neon", 4, 32, 4, 2},
      {"generic", 4, 16, 1, 2},
      {.target = "cuda", .lanes = kWarpThreads, .min_work = kWarpThreads},
  });
  return kMachines.at(std::ranges::find(kMachines, target_named(target).name, &Machine::target) -
                      kMachines.begin());
}

Machine with_fewer_tails(Machine machine) {
  machine.tile_tail = Tail::Overlap;
  machine.indices_per_repeat = std::min<int64_t>(machine.indices_per_repeat, 4);
  machine.fold_block *= 32;
  machine.paced_steps = INT32_MAX;
  machine.blocks_per_copy = INT32_MAX;
  return machine;
}

Machine with_tiny_caches(Machine machine) {
  machine.first_cache = 128;
  machine.second_cache = 256;
  machine.fold_block = 32;
  machine.row_block = 16;
  machine.rows_per_packing = 2 * machine.lanes;
  machine.rows_per_stream = 4;
  machine.paced_steps = 4;
  machine.column_block = 8 * machine.lanes;
  machine.long_row = 2;
  machine.transpose_block = 2 * machine.lanes;
  machine.work_for_threads = 0;
  machine.indices_per_repeat = 2;
  machine.block_threads = 2 * kWarpThreads;
  machine.busy_blocks = 1;
  machine.staged_steps = 4;
  machine.terms_per_thread = 1;
  return machine;
}

}  // namespace uir::tiler
