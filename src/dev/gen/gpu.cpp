// Kernels, their phases and device loops: threads fill shared memory, later phases read what other
// threads wrote, and the last one stores to buffers.
#include <utility>

#include "dev/gen/maker.h"

namespace uir {
namespace {

constexpr int64_t kTileElements = kTileSide * kTileSide;

}  // namespace

Program Maker::make_cuda_test(bool in_kernel_form) {
  add_launches();
  if (!in_kernel_form) add_host_work();
  for (size_t i = 0; i < memories_.size(); ++i) latest(i);
  return std::move(program_);
}

void Maker::add_gpu_work() {
  if (random_.percent(25)) add_block(0);
  add_launches();
  if (random_.percent(40)) add_host_work();
  if (has(week::kTensorCores) && random_.percent(30)) add_i8_tensor();
}

// What render-cuda must refuse.
void Maker::add_host_work() {
  scope_.has_memory = true;
  if (random_.percent(40)) {
    within_loop(random_.between(1, 3), Axis::Loop, [&] { add_kernel(); });
  } else if (has(week::kTensorCores) && random_.percent(40)) {
    add_mma({});
    grid_ = {};
  } else {
    const DType dtype = number_dtype();
    const NodeId loaded = load(dtype, {});
    const size_t memory = add_memory(dtype, 1);
    write(memory, place_in(memory, latest(memory), {}), loaded);
  }
}

void Maker::add_i8_tensor() {
  const Shape shape = any_shape();
  const NodeId bytes = random_.percent(50) ? load(DType::I8, shape)
                                           : converted(value(DType::I32, shape, 2), DType::I8);
  const NodeId moved = fitted(bytes, any_shape());
  store_tensor(converted(moved, element_dtype()));
}

void Maker::add_launches() {
  do {
    if (has(week::kDevices) && random_.percent(65)) {
      add_device_loop();
    } else if (random_.percent(10)) {
      within_loop(random_.between(1, 3), Axis::Upcast, [&] { add_kernel(); });
    } else {
      add_kernel();
    }
  } while (random_.percent(30));
}

void Maker::within_loop(int64_t trips, Axis axis, const std::function<void()>& body) {
  const std::vector<NodeId> effects = open_loop(graph_.range(graph_.integer(trips), axis));
  body();
  close_loop(effects);
}

void Maker::add_device_loop() {
  within_loop(random_.between(1, 4), Axis::Device, [&] {
    device_ = scope_.counters.back();
    do add_kernel();
    while (random_.percent(35));
  });
  device_ = kNoNode;
  for (Memory& memory : memories_) {
    memory.slice = 0;
    memory.is_replicated = false;
  }
}

void Maker::add_kernel() {
  const Scope host = scope_;
  scope_.values.clear();
  const bool has_warps = has(week::kTensorCores) && random_.percent(40);
  grid_.threads = has_warps ? kWarpThreads * random_.between(1, 2)
                            : random_.one_of({1, 2, 2, 3, 4, 4, 4, 6, 8, 8, 33, 64});
  const int64_t blocks =
      random_.percent(4) ? random_.one_of({0, -2}) : random_.between(1, grid_.threads > 8 ? 2 : 4);
  within_loop(blocks, Axis::Global, [&] {
    grid_.block = scope_.counters.back();
    for (int64_t steps = random_.one_of({0, 1, 1, 2, 2, 3}); steps > 0; --steps) add_step();
    if (has_warps) add_tile_product();
    if (!has_warps || !grid_.shared.empty()) add_phase(/*is_last=*/true);
  });
  // Any use from here on would stop it being shared memory.
  for (auto shared = grid_.shared.rbegin(); shared != grid_.shared.rend(); ++shared)
    memories_.erase(memories_.begin() + static_cast<int64_t>(*shared));
  grid_ = {};
  scope_ = host;
}

// A phase, or a loop of them, or a load that every thread makes between two.
void Maker::add_step() {
  if (!grid_.shared.empty() && random_.percent(30))
    scope_.values.push_back(gpu_load(random_.one_of(grid_.shared)));
  if (random_.percent(75)) return add_phase(/*is_last=*/false);
  const Axis axis = random_.percent(80) ? Axis::Loop : Axis::Upcast;
  within_loop(random_.between(1, 3), axis, [&] {
    for (int64_t phases = random_.between(1, 2); phases > 0; --phases) add_phase(/*is_last=*/false);
  });
}

void Maker::add_phase(bool is_last) {
  within_loop(grid_.threads, Axis::Local, [&] {
    const NodeId thread = scope_.counters.back();
    grid_.phase_reads.clear();
    do {
      const bool is_shared = !is_last && random_.percent(85);
      const auto store = [&] { add_thread_store(thread, is_shared); };
      if (random_.percent(65)) {
        store();
      } else {
        within_loop(random_.between(1, 4), random_.percent(65) ? Axis::Loop : Axis::Upcast, store);
      }
    } while (random_.percent(20));
  });
  grid_.phase_writes.clear();
}

// The innermost counter is the thread's, or else that of a loop which spreads or sums.
void Maker::add_thread_store(NodeId thread, bool is_shared) {
  const NodeId inner = scope_.counters.back();
  const bool sums = inner != thread && random_.percent(40);
  std::vector<NodeId> counters{thread};
  if (inner != thread && !sums) counters.push_back(inner);
  if (!is_shared) counters.push_back(grid_.block);
  // Memory that every phase reaches in this way can be each thread's own.
  const bool is_own = is_shared && random_.percent(30);
  const Subscript cell = is_own ? row_major(counters, 1) : digits(counters);

  const size_t memory = destination(element_dtype(), cell.extent, is_shared);
  if (is_own && graph_[memories_[memory].storage].size() == cell.extent)
    grid_.per_thread[memory] = cell.extent / grid_.threads;
  const DType dtype = graph_[memories_[memory].storage].dtype;
  const NodeId place = gpu_place(memory, cell.node);
  NodeId stored = gpu_value(dtype, static_cast<int>(random_.between(0, 2)));
  if (dtype != DType::I8 && (sums || random_.percent(25)))
    stored = combine(graph_.make(Op::Load, dtype, {}, {{place}}), stored);
  write(memory, place, anchored(stored, place));
}

// Each warp adds to a tile of its own, from tiles in buffers or in shared memory.
void Maker::add_tile_product() {
  const auto product = [&] {
    if (random_.percent(50)) add_tile_fill();
    within_loop(grid_.threads / kWarpThreads, Axis::Warp, [&] {
      const NodeId warp = scope_.counters.back();
      if (random_.percent(60)) return add_mma({warp});
      within_loop(2, random_.percent(65) ? Axis::Loop : Axis::Upcast, [&] { add_mma({warp}); });
    });
    grid_.phase_writes.clear();
  };
  random_.percent(70) ? product() : within_loop(2, Axis::Loop, product);
}

void Maker::add_tile_fill() {
  within_loop(grid_.threads, Axis::Local, [&] {
    within_loop(2 * kTileElements / grid_.threads, Axis::Loop, [&] {
      const Subscript cell = row_major(
          random_.shuffled(std::vector(scope_.counters.end() - 2, scope_.counters.end())), 1);
      grid_.tiles = add_gpu_memory(DType::I8, cell.extent, /*is_shared=*/true, false);
      note_write(*grid_.tiles);
      const NodeId place = gpu_place(*grid_.tiles, cell.node);
      write(*grid_.tiles, place, anchored(gpu_value(DType::I8, 1), place));
    });
  });
  grid_.phase_writes.clear();
}

// A factor starts at a multiple of 32 that follows every counter, so that the mma is in each loop.
NodeId Maker::tile_start() {
  NodeId sum = graph_.integer(32 * random_.below(2));
  for (const NodeId counter : scope_.counters) {
    if (counter == device_) continue;
    sum = graph_.apply(Op::Add, {sum, apply_with(Op::Mul, inside_kernel(counter), Scalar::of(32))});
  }
  return sum;
}

// With no owners, it is outside any kernel.
void Maker::add_mma(std::vector<NodeId> owners) {
  const bool is_shared = !owners.empty() && random_.percent(50);
  if (!owners.empty() && !is_shared) owners.insert(owners.begin(), grid_.block);
  // The tiles of the sums lie side by side, or one after another.
  const bool is_wide = random_.percent(40);
  const Subscript sums = row_major(owners, is_wide ? kTileSide : kTileElements);
  const int64_t room = is_wide ? sums.extent * kTileSide : sums.extent;
  const size_t total = add_gpu_memory(DType::I32, room, is_shared, /*is_sharded=*/true);
  note_write(total);

  std::vector<NodeId> tiles{gpu_place(total, sums.node)};
  Shape strides{is_wide ? sums.extent : kTileSide};
  for (int factor = 0; factor < 2; ++factor) {
    const NodeId start = tile_start();
    const int64_t latest_start = intervals_.of(start).hi;
    const bool uses_shared = grid_.tiles && latest_start <= kTileElements && random_.percent(70);
    strides.push_back(uses_shared ? kTileSide : kTileSide * random_.one_of({1, 1, 2, 3}));
    const int64_t reach = latest_start + kTileSide * strides.back();
    const size_t memory =
        uses_shared ? *grid_.tiles : add_gpu_memory(DType::I8, reach, false, random_.percent(50));
    tiles.push_back(gpu_place(memory, start));
  }
  record(total, graph_.mma(tiles, strides));
}

}  // namespace uir
