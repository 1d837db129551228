// All the numbers that the choosers go by, in one row for each target.
#pragma once

#include <cstdint>
#include <string_view>

#include "schedule/schedule.h"

namespace uir::tiler {

struct Machine {
  std::string_view target;
  int64_t lanes;      // 32-bit elements in a vector
  int64_t registers;  // vector registers
  // exp2 and its like are long chains of dependent ops. So many vectors of them keep the CPU busy.
  int64_t math_vectors;
  // One vector of ordered sums is one chain of adds. Unless transposing its terms takes as long as
  // that chain, another vector fills the waits.
  int64_t ordered_vectors;

  int64_t min_work = 2048;  // a nest whose innermost statement runs fewer times is left alone

  int64_t chains = 4;      // independent vectors, enough to hide the latency of an add
  int64_t most_rows = 12;  // of a register tile
  int64_t cache_line = 16;
  int64_t cache_ways = 8;
  int64_t fewest_lanes = 4;  // that a C compiler makes a vector of
  // Rows that are a multiple of this far apart compete for the same few places in a cache.
  int64_t clashing_stride = 128;
  // How many elements a block may touch, and still be in that level of cache when next needed.
  int64_t first_cache = 8 << 10;
  int64_t second_cache = 64 << 10;
  int64_t last_cache = 4 << 20;

  // A fold of more than two such blocks is done a block at a time, so that some panels still fit.
  int64_t fold_block = 1024;
  int64_t row_block = 1024;        // rows of a contraction whose sums or copies are kept at once
  int64_t rows_per_packing = 128;  // enough to pay for packing a contraction's panels again
  int64_t rows_per_stream = 48;    // enough to pay for reading packed constants again
  int64_t paced_steps = 32;        // of a fold over constants, which each strip does in one turn
  int64_t steps_per_scatter = 96;  // of a fold, which pay for storing its results one by one
  int64_t blocks_per_copy = 3;  // of columns, for which one copy of the rows beats strips for each
  int64_t column_block = 1024;  // accumulators that stay in cache while whole rows stream past
  int64_t long_row = 32;        // vectors, which pay for folding the last one lane by lane
  int64_t transpose_block = 256;  // long runs to write, on few enough pages
  int64_t most_fused = 12;        // kernels
  // A kernel with more work than this for each element that moves is not waiting for memory.
  int64_t work_per_element = 256;
  int64_t work_for_threads = 1 << 15;
  int64_t thread_blocks = 32;
  int64_t steps_per_spool = 8;  // of a fold on threads, which pay for copying its results after
  int64_t strip_ratio = 8;      // between the sizes of strip, for a trip count that is not known

  // What a register tile does at an edge. Peeling wastes no work, and overlapping needs no code.
  Tail tile_tail = Tail::Peel;
  int64_t indices_per_repeat = 16;  // one index in so many may be done twice

  // For a GPU, whose lanes are the threads of a warp.
  int64_t block_threads = 256;
  int64_t busy_blocks = 128;         // enough to give each multiprocessor one
  int64_t thread_tile = 8;           // the most sums that a thread has along each side
  int64_t staged_steps = 16;         // of a contraction's fold, for each copy to shared memory
  int64_t terms_per_thread = 8;      // the fewest that pay for merging a thread's part of a fold
  int64_t elements_per_thread = 32;  // the most that a thread takes of a fused row
  int64_t row_bytes = 24 << 10;      // of shared memory, for the temporaries of such a row

  bool is_gpu() const;
};

// Throws UsageError.
const Machine& machine_for(std::string_view target);

// A row for less C: tails overlap where they can, and there are fewer sizes of block.
Machine with_fewer_tails(Machine machine);

// A row with caches so small that programs which an interpreter can run meet every kind of block.
Machine with_tiny_caches(Machine machine);

}  // namespace uir::tiler
