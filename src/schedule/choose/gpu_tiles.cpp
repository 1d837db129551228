// A contraction: the fold of a product, one of whose factors is the same for all the columns, and
// the other for all the rows. A block copies a few steps of both to shared memory, and each of its
// threads folds them into a tile of registers. With i8 factors, each warp has tiles of an mma.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "loops/nest/nest.h"
#include "schedule/choose/gpu.h"
#include "schedule/lower/grid_plan.h"

namespace uir::tiler {
namespace {

struct Side {
  NodeId factor;
  DimList dims;  // the kept ones that only it depends on, in the order of the output
  Names tile;    // the last loop of each that is in a block's tile
};

// The rows and the columns. The output is laid out along the columns, if along either.
std::optional<std::array<Side, 2>> sides_of(const GpuKernel& gpu) {
  const Graph& graph = gpu.around.graph;
  const NodeIds terms = graph[gpu.kernel.update].operands;
  if (terms.size() != 2 || std::ranges::count(terms, gpu.kernel.accumulator) != 1)
    return std::nullopt;
  const NodeId term = terms[terms[0] == gpu.kernel.accumulator ? 1 : 0];
  if (!is_elementwise(graph[term].op) || graph[term].operands.size() != 2) return std::nullopt;
  std::array<Side, 2> sides{{{graph[term].operands[0]}, {graph[term].operands[1]}}};
  size_t innermost = 1;
  for (const Dim& dim : gpu.kept) {
    const bool is_second = gpu.dependences.depends(sides[1].factor, dim);
    if (gpu.dependences.depends(sides[0].factor, dim) == is_second) continue;
    innermost = is_second ? 1 : 0;
    sides[innermost].dims.push_back(dim);
  }
  if (innermost == 0) std::swap(sides[0], sides[1]);
  const auto is_long = [&](const Side& side) {
    return trips_of(side.dims) >= gpu.machine.thread_tile;
  };
  return std::ranges::all_of(sides, is_long) ? std::optional(sides) : std::nullopt;
}

int64_t largest_divisor(int64_t number, int64_t most) {
  while (number % most != 0) --most;
  return most;
}

class TileChooser {
 public:
  explicit TileChooser(const GpuKernel& gpu)
      : gpu_(gpu),
        machine_(gpu.machine),
        side_threads_(std::lround(std::sqrt(machine_.block_threads))) {}

  std::optional<Schedule> with_registers(Side rows, Side columns) && {
    int64_t each = machine_.thread_tile;
    while (each > 2 &&
           trips_of(gpu_.kept) < each * each * machine_.block_threads * machine_.busy_blocks)
      each /= 2;
    const int64_t height = tile(rows, each);
    const int64_t width = tile(columns, each);
    finish_globals();
    block_the_fold();
    // Threads are far apart along the rows. Along the columns they must not read from one bank.
    const Names row_steps = steps_of(rows);
    grid_.stage(gpu_, {&rows.factor, 1},
                is_along_fold(rows) ? rows.tile + row_steps : row_steps + rows.tile);
    grid_.stage(gpu_, {&columns.factor, 1}, steps_of(columns) + columns.tile);
    return grid_.schedule(
        gpu_, /*may_spool=*/true,
        fmt::format("is a contraction: {}x{} for each block, through shared memory", height,
                    width));
  }

  std::optional<Schedule> with_mma(const Side& rows, const Side& columns) && {
    const Dim& i = rows.dims.back();
    const Dim& j = columns.dims.back();
    const Dim& k = gpu_.kernel.folded.back();
    const auto size_for = [](const Dim& dim) {
      return std::min(rounded_up(dim.trips, 2 * kTileSide), 4 * kTileSide);
    };
    for (const Dim& dim : {i, j}) {
      blocks_[dim.name] = grid_.split(dim.name, size_for(dim), "b", Tail::Pad);
      grid_.local.push_back(grid_.split(dim.name, 2 * kTileSide, "w"));
    }
    finish_globals();
    grid_.block = names_of(without(gpu_.kernel.folded, k)) +
                  Names{grid_.split(k.name, size_for(k), "b", Tail::Pad)};
    for (const Dim& dim : {k, i, j}) grid_.upcast.push_back(grid_.split(dim.name, kTileSide, "t"));
    grid_.mma = {i.name, j.name, k.name};
    const Names& tiles = grid_.upcast;
    grid_.stage(gpu_, {&rows.factor, 1}, {grid_.local[0], tiles[1], tiles[0], i.name, k.name});
    grid_.stage(gpu_, {&columns.factor, 1}, {grid_.local[1], tiles[2], tiles[0], k.name, j.name});
    return grid_.schedule(gpu_, /*may_spool=*/true,
                          fmt::format("is a contraction of i8: {}x{} for each block, by mma",
                                      size_for(i), size_for(j)));
  }

 private:
  // Deals a side out to threads, each with up to `most` results. Returns how many a block has.
  int64_t tile(Side& side, int64_t most) {
    const Dim& inner = side.dims.back();
    int64_t each = 0;
    int64_t threads = 0;
    for (int64_t size = most; 2 * size >= most; --size) {
      const int64_t count =
          inner.trips % size == 0 ? largest_divisor(inner.trips / size, side_threads_) : 0;
      if (size * count > each * threads) std::tie(each, threads) = std::pair(size, count);
    }
    const bool divides = 2 * each * threads > std::min(inner.trips, most * side_threads_);
    if (!divides) {
      each = std::min(most, inner.trips);
      threads = std::min(side_threads_, blocks_in(inner.trips, each));
    }
    blocks_[inner.name] =
        grid_.split(inner.name, each * threads, "b", divides ? Tail::Peel : Tail::Pad);
    Names local{grid_.split(inner.name, each, "t")};
    grid_.upcast.push_back(inner.name);
    side.tile = {inner.name};
    for (auto dim = side.dims.rbegin() + 1; dim != side.dims.rend(); ++dim) {
      const int64_t count = largest_divisor(dim->trips, side_threads_ / threads);
      if (count == 1) break;
      blocks_[dim->name] = grid_.split(dim->name, count, "b");
      local.insert(local.begin(), dim->name);
      side.tile.insert(side.tile.begin(), dim->name);
      threads *= count;
    }
    grid_.local = grid_.local + local;
    return each * threads;
  }

  void finish_globals() {
    for (const Dim& dim : gpu_.kept)
      grid_.global.push_back(blocks_.try_emplace(dim.name, dim.name).first->second);
  }

  void block_the_fold() {
    DimList outer = gpu_.kernel.folded;
    Names blocks;
    for (int64_t room = machine_.staged_steps; !outer.empty() && room > 1 && blocks.empty();
         outer.pop_back()) {
      const Dim& dim = outer.back();
      if (dim.trips > room) blocks = {grid_.split(dim.name, even_block(dim.trips, 1, room), "b")};
      steps_.insert(steps_.begin(), dim);
      room /= dim.trips;
    }
    grid_.block = names_of(outer) + blocks;
    grid_.thread = names_of(steps_);
  }

  Names steps_of(const Side& side) const {
    DimList steps = steps_;
    std::erase_if(steps,
                  [&](const Dim& dim) { return !gpu_.dependences.depends(side.factor, dim); });
    return names_of(steps);
  }

  bool is_along_fold(const Side& side) const {
    return gpu_.dependences.are_easy({&side.factor, 1}, gpu_.kernel.folded.back());
  }

  const GpuKernel& gpu_;
  const Machine& machine_;
  const int64_t side_threads_;
  Grid grid_;
  std::map<std::string, std::string> blocks_;  // the global loop of each kept dim that is split
  DimList steps_;                              // the folded dims that each thread goes through
};

}  // namespace

std::optional<Schedule> choose_gpu_tiles(const GpuKernel& gpu) {
  const auto sides = sides_of(gpu);
  if (!sides) return std::nullopt;
  const auto& [rows, columns] = *sides;
  const bool has_bytes = !byte_factors(gpu.around.graph, gpu.kernel).empty();
  if (auto schedule = has_bytes ? TileChooser(gpu).with_mma(rows, columns) : std::nullopt)
    return schedule;
  return TileChooser(gpu).with_registers(rows, columns);
}

}  // namespace uir::tiler
