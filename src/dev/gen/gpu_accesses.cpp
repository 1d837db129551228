// What a kernel reads and writes. Each store goes to an offset that is made of digits, so that no
// two threads meet, and no loop reads what it writes through another offset. Every value depends on
// a counter of its kernel, as kernel form demands.
#include <algorithm>

#include "dev/gen/maker.h"

namespace uir {
namespace {

bool has_item(const std::vector<size_t>& list, size_t item) {
  return std::ranges::find(list, item) != list.end();
}

}  // namespace

// In classic, a store is only in the loops whose counters it uses.
NodeId Maker::anchored(NodeId stored, NodeId place) {
  const DType dtype = graph_[stored].dtype;
  const DType number = dtype == DType::F32 ? dtype : DType::I32;
  for (const NodeId counter : scope_.counters) {
    if (open_.has(stored, counter) || open_.has(place, counter)) continue;
    if (!is_classic() && random_.percent(60)) continue;
    const NodeId term = converted(inside_kernel(counter), number);
    stored = converted(graph_.apply(Op::Add, {converted(stored, number), term}), dtype);
  }
  return stored;
}

// The host's counters reach a kernel only through one of its own.
NodeId Maker::inside_kernel(NodeId counter) {
  return counter < grid_.block ? graph_.apply(Op::Add, {counter, grid_.block}) : counter;
}

Maker::Subscript Maker::row_major(const std::vector<NodeId>& counters, int64_t width) {
  Subscripts parts;
  for (auto counter = counters.rbegin(); counter != counters.rend(); ++counter)
    parts.push_back({*counter, intervals_.of(*counter).hi + 1});
  return positional(parts, width, /*has_gaps=*/false);
}

// The counters, or their quotients and remainders, in any order.
Maker::Subscript Maker::digits(const std::vector<NodeId>& counters) {
  Subscripts parts;
  for (const NodeId counter : counters) {
    const int64_t trips = intervals_.of(counter).hi + 1;
    if (random_.percent(75)) {
      parts.push_back({counter, trips});
      continue;
    }
    const int32_t base = random_.one_of({1, 2, 2, 3, 4});
    parts.push_back({apply_with(Op::Div, counter, Scalar::of(base)), (trips - 1) / base + 1});
    parts.push_back(
        {apply_with(Op::Mod, counter, Scalar::of(base)), std::min<int64_t>(base, trips)});
  }
  return positional(random_.shuffled(parts), 1, /*has_gaps=*/true);
}

// The first part is the least significant, and steps by `width`.
Maker::Subscript Maker::positional(const Subscripts& parts, int64_t width, bool has_gaps) {
  NodeId sum = kNoNode;
  for (auto [term, extent] : parts) {
    if (has_gaps && random_.percent(12)) ++width;
    if (width != 1) term = graph_.apply(Op::Mul, {term, graph_.integer(width)});
    sum = sum == kNoNode ? term : graph_.apply(Op::Add, {term, sum});
    width *= extent;
  }
  return {sum == kNoNode ? graph_.integer(0) : sum, width};
}

// Memory with that much room, which this phase may write. It has `dtype` if it is new.
size_t Maker::destination(DType dtype, int64_t room, bool is_shared) {
  std::vector<size_t> fitting;
  for (size_t i = 0; i < memories_.size(); ++i) {
    const bool is_free = is_shared ? has_item(grid_.shared, i) && !has_item(grid_.phase_reads, i)
                                   : is_usable_buffer(i) && memories_[i].is_writable &&
                                         !has_item(grid_.reads, i) && !memories_[i].is_replicated;
    if (is_free && !has_item(grid_.phase_writes, i) && room_in(i, !is_shared) >= room)
      fitting.push_back(i);
  }
  const size_t memory = !fitting.empty() && random_.percent(60)
                            ? random_.one_of(fitting)
                            : add_gpu_memory(dtype, room, is_shared, /*is_sharded=*/true);
  if (!is_shared && device_ != kNoNode) memories_[memory].slice = room_in(memory, true);
  note_write(memory);
  return memory;
}

void Maker::note_write(size_t memory) {
  (has_item(grid_.shared, memory) ? grid_.phase_writes : grid_.outputs).push_back(memory);
}

bool Maker::is_usable_buffer(size_t memory) const {
  return graph_[memories_[memory].storage].op == Op::Buffer && !has_item(grid_.outputs, memory);
}

// What one device can reach of it.
int64_t Maker::room_in(size_t memory, bool would_shard) {
  if (memories_[memory].slice != 0) return memories_[memory].slice;
  const int64_t size = graph_[memories_[memory].storage].size();
  return would_shard && device_ != kNoNode ? size / (intervals_.of(device_).hi + 1) : size;
}

size_t Maker::add_gpu_memory(DType dtype, int64_t room, bool is_shared, bool is_sharded) {
  if (is_shared) return grid_.shared.emplace_back(add_memory(dtype, room, true));
  const int64_t shards = is_sharded && device_ != kNoNode ? intervals_.of(device_).hi + 1 : 0;
  const size_t added =
      add_memory(dtype, room * std::max<int64_t>(shards, 1) + random_.one_of({0, 0, 0, 1, 3}));
  if (shards != 0) memories_[added].slice = room;
  return added;
}

NodeId Maker::gpu_place(size_t memory, NodeId offset) {
  if (const int64_t shard = memories_[memory].slice; shard != 0) {
    const NodeId start = graph_.apply(Op::Mul, {device_, graph_.integer(shard)});
    offset = graph_.apply(Op::Add, {start, offset});
  } else if (device_ != kNoNode) {
    memories_[memory].is_replicated = true;
  }
  grid_.reads.push_back(memory);
  grid_.phase_reads.push_back(memory);
  return graph_.view(latest(memory), offset, {});
}

// From 0 to limit - 1. In a phase it most often follows the thread, but to another's cell.
NodeId Maker::gpu_index(int64_t limit, NodeId without) {
  std::vector<NodeId> counters = scope_.counters;
  std::erase_if(counters, [&](NodeId id) { return id == without || id == device_; });
  NodeId index = inside_kernel(random_.percent(75) ? counters.back() : random_.one_of(counters));
  if (random_.percent(35)) {
    const NodeId other = inside_kernel(random_.one_of(counters));
    const Scalar stride = Scalar::of(random_.one_of({1, 2, 3, 4}));
    index = graph_.apply(Op::Add, {apply_with(Op::Mul, other, stride), index});
  }
  if (random_.percent(35)) {
    const NodeId last = graph_.integer(intervals_.of(index).hi);
    index = graph_.apply(Op::Add, {apply_with(Op::Mul, index, Scalar::of(-1)), last});
  } else if (random_.percent(50)) {
    index = graph_.apply(Op::Add, {index, graph_.integer(random_.between(1, 3))});
  }
  return confined(index, limit);
}

NodeId Maker::gpu_load(size_t memory) {
  const auto thread = std::ranges::find_if(
      scope_.counters, [&](NodeId id) { return graph_[id].axis() == Axis::Local; });
  const bool is_in_phase = thread != scope_.counters.end();
  NodeId offset = kNoNode;
  if (const auto own = grid_.per_thread.find(memory);
      own != grid_.per_thread.end() && is_in_phase) {
    const NodeId start = graph_.apply(Op::Mul, {*thread, graph_.integer(own->second)});
    offset = graph_.apply(Op::Add, {start, gpu_index(own->second, *thread)});
  } else {
    offset = gpu_index(room_in(memory, false));
  }
  const NodeId place = gpu_place(memory, offset);
  return graph_.make(Op::Load, graph_[place].dtype, {}, {{place}});
}

NodeId Maker::gpu_leaf() {
  std::vector<size_t> shared = grid_.shared;
  std::erase_if(shared, [&](size_t i) { return has_item(grid_.phase_writes, i); });
  if (!scope_.values.empty() && random_.percent(35)) return random_.one_of(scope_.values);
  if (!shared.empty() && random_.percent(75))
    return gpu_load(random_.percent(60) ? shared.back() : random_.one_of(shared));
  if (random_.percent(15)) return inside_kernel(random_.one_of(scope_.counters));
  std::vector<size_t> buffers;
  for (size_t i = 0; i < memories_.size(); ++i) {
    if (is_usable_buffer(i)) buffers.push_back(i);
  }
  if (!buffers.empty() && random_.percent(65)) return gpu_load(random_.one_of(buffers));
  const DType dtype = element_dtype();
  const int64_t room = random_.between(2, 12);
  return gpu_load(add_gpu_memory(dtype, room, /*is_shared=*/false, random_.percent(50)));
}

NodeId Maker::gpu_value(DType dtype, int depth) {
  if (depth <= 0) return converted(gpu_leaf(), dtype);
  if (random_.percent(15)) {
    const DType compared = number_dtype();
    const NodeId is_less =
        graph_.apply(Op::CmpLt, {gpu_value(compared, 0), gpu_value(compared, 0)});
    return graph_.apply(Op::Where, {is_less, gpu_value(dtype, depth - 1), gpu_value(dtype, 0)});
  }
  if (dtype == DType::I8) return converted(gpu_value(DType::I32, depth), dtype);
  const NodeId left = gpu_value(dtype, depth - 1);
  if (dtype == DType::Bool || random_.percent(60))
    return combine(left, gpu_value(dtype, depth - 1));
  if (random_.percent(40)) return unary(left);
  const Op op = random_.one_of({Op::Add, Op::Mul});
  return apply_with(op, left, literal(dtype));
}

DType Maker::element_dtype() {
  return has(week::kTensorCores) && random_.percent(20) ? DType::I8 : any_dtype();
}

// A cast of which either side may be i8.
NodeId Maker::converted(NodeId operand, DType dtype) {
  const DType from = graph_[operand].dtype;
  if (from == dtype) return operand;
  if (from != DType::I8 && dtype != DType::I8) return cast(operand, dtype);
  return graph_.convert(Op::Cast, from == DType::I8 ? operand : converted(operand, DType::I32),
                        dtype);
}

}  // namespace uir
