// Stores and loops, written as an imperative program would be, with each memory's versions threaded
// through. Nothing makes a statement use the counters around it, so the placement rules decide what
// really runs where: stores are hoisted, loads sink or are pinned, and versions fork.
#include <algorithm>
#include <utility>

#include "dev/gen/maker.h"

namespace uir {
namespace {

constexpr int kDeepestLoop = 3;
// The course's harness takes 32 buffers.
constexpr size_t kManyBuffers = 24;

}  // namespace

size_t Maker::add_memory(DType dtype, int64_t size, bool is_alloc) {
  NodeId storage = kNoNode;
  if (is_alloc || program_.buffers.size() >= kManyBuffers) {
    storage = graph_.alloc(dtype, size);
  } else {
    // Slots have gaps, and need not follow the text.
    const size_t slot = program_.buffers.size() + (random_.percent(15) ? 100 : 0);
    BufferInfo buffer{.slot = std::to_string(slot)};
    if (random_.percent(92)) buffer.data.resize(size);
    for (uint32_t& element : buffer.data) element = sampler_.draw(dtype, style_).bits;
    storage = graph_.buffer(dtype, size, std::move(buffer));
    program_.buffers.push_back(storage);
  }
  memories_.push_back({storage, storage});
  return memories_.size() - 1;
}

// Memory with room for `width` elements: one that there is, or a new one.
size_t Maker::memory_for(DType dtype, int64_t width, bool to_write) {
  std::vector<size_t> fitting;
  for (size_t i = 0; i < memories_.size(); ++i) {
    const Memory& memory = memories_[i];
    const Node& storage = graph_[memory.storage];
    const int64_t room = memory.slice == 0 ? storage.size() : memory.slice;
    if (storage.dtype != dtype || room < width || (to_write && !memory.is_writable)) continue;
    if (!scope_.is_outside || memory.slice == 0) fitting.push_back(i);
  }
  if (!fitting.empty() && random_.percent(to_write ? 85 : 75)) return random_.one_of(fitting);
  const int64_t size = width + (random_.percent(width == 1 ? 85 : 40) ? random_.between(1, 12) : 0);
  if (thread_ == kNoNode || !to_write) {
    const size_t added = add_memory(dtype, size, to_write && random_.percent(30));
    memories_[added].is_writable = thread_ == kNoNode;
    return added;
  }
  // An alloc that nothing outside the thread loop touches is private to each trip.
  if (random_.percent(50)) return add_memory(dtype, size, true);
  const size_t added =
      add_memory(dtype, size * (intervals_.of(thread_).hi + 1), random_.percent(30));
  memories_[added].slice = size;
  return added;
}

NodeId Maker::latest(size_t memory) {
  const Memory& state = memories_[memory];
  if (state.effect == kNoNode) return state.version;
  const Node& storage = graph_[state.storage];
  return graph_.make(Op::After, storage.dtype, storage.shape, {{state.version, state.effect}});
}

NodeId Maker::place_in(size_t memory, NodeId version, const Shape& shape) {
  const int64_t width = element_count(shape);
  const int64_t size = graph_[version].size();
  if (const int64_t slice = memories_[memory].slice; slice != 0) {
    // The thread rule wants the counter in one term alone.
    const Scope whole = scope_;
    std::erase(scope_.counters, thread_);
    scope_.values.clear();
    scope_.has_memory = false;
    const NodeId within = below(slice - width + 1, 1);
    scope_ = whole;
    const NodeId start = graph_.apply(Op::Mul, {thread_, graph_.integer(slice)});
    if (random_.percent(20))
      return graph_.view(graph_.view(version, start, Shape{slice}), within, shape);
    return graph_.view(version, graph_.apply(Op::Add, {start, within}), shape);
  }
  if (!shape.empty() && width == size && random_.percent(80)) return version;
  if (random_.percent(90)) return graph_.view(version, below(size - width + 1, 1), shape);
  const int64_t part = random_.between(width, size);
  const NodeId outer = graph_.view(version, below(size - part + 1, 1), Shape{part});
  return graph_.view(outer, below(part - width + 1, 1), shape);
}

NodeId Maker::load(DType dtype, const Shape& shape) {
  const Shape flat = shape.empty() ? Shape() : Shape{element_count(shape)};
  const size_t memory = memory_for(dtype, element_count(shape), false);
  const bool was_outside = std::exchange(scope_.is_outside, scope_.is_outside || shape.size() > 1);
  std::vector<NodeId> versions = memories_[memory].history;
  versions.push_back(latest(memory));
  if (scope_.is_outside) std::erase_if(versions, [&](NodeId id) { return !open_.is_outside(id); });
  const NodeId version = random_.percent(92) ? versions.back() : random_.one_of(versions);
  const NodeId loaded = graph_.make(Op::Load, dtype, flat, {{place_in(memory, version, flat)}});
  scope_.is_outside = was_outside;
  return reshaped(loaded, shape);
}

// `place` must be part of the latest version.
void Maker::write(size_t memory, NodeId place, NodeId stored) {
  record(memory, graph_.make(Op::Store, DType::Void, {}, {{place, stored}}));
}

void Maker::record(size_t memory, NodeId effect) {
  const NodeId version = latest(memory);
  Memory& state = memories_[memory];
  state.version = version;
  state.history.push_back(version);
  state.effect = effect;
}

void Maker::add_store() {
  const DType dtype = any_dtype();
  const Shape shape = random_.percent(18) ? Shape{random_.between(1, 4)} : Shape();
  const size_t memory = memory_for(dtype, element_count(shape), true);
  const NodeId place = place_in(memory, latest(memory), shape);
  NodeId stored = value(dtype, shape, static_cast<int>(random_.between(0, 3)));
  if (shape.empty() && random_.percent(45)) {
    // An accumulator. A later use of its load may pin that outside the loop.
    const NodeId old = graph_.make(Op::Load, dtype, {}, {{place}});
    if (random_.percent(50)) scope_.values.push_back(old);
    stored = combine(old, stored);
  }
  write(memory, place, stored);
}

void Maker::add_block(int depth) {
  for (int64_t count = random_.between(1, depth == 0 ? 4 : 2); count > 0; --count) {
    if (has(week::kLoops) && depth < kDeepestLoop && random_.percent(depth == 0 ? 65 : 35)) {
      add_loop(depth + 1);
    } else {
      add_store();
    }
  }
}

void Maker::add_loop(int depth) {
  Axis axis = Axis::Loop;
  if (has(week::kAxes) && random_.percent(35)) {
    axis = thread_ == kNoNode && random_.percent(55) ? Axis::Thread : Axis::Upcast;
  }
  const NodeId range = graph_.range(trip_count(axis), axis);
  const std::vector<Memory> outside = memories_;
  if (axis == Axis::Thread) share_out_memory(range);

  const std::vector<NodeId> effects_before = open_loop(range);
  add_block(depth);
  const auto uses_counter = [&](const Memory& memory) {
    return memory.effect != kNoNode && open_.has(memory.effect, range);
  };
  if (std::ranges::none_of(memories_, uses_counter)) {
    const size_t memory = memory_for(DType::I32, 1, true);
    write(memory, place_in(memory, latest(memory), {}), range);
  }
  close_loop(effects_before, true);

  if (axis != Axis::Thread) return;
  for (size_t i = 0; i < memories_.size(); ++i) {
    Memory& memory = memories_[i];
    if (i < outside.size()) {
      memory.is_writable = outside[i].is_writable && (memory.is_writable || memory.slice == 0);
    } else if (memory.slice == 0 && memory.effect != kNoNode) {
      // A private alloc: any use from here on would make it shared.
      latest(i);
      memory = {graph_.alloc(graph_[memory.storage].dtype, 1)};
      memory.version = memory.storage;
    }
    memory.slice = 0;
  }
  thread_ = kNoNode;
}

NodeId Maker::trip_count(Axis axis) {
  const int64_t choice = random_.below(100);
  if (axis == Axis::Upcast) return graph_.integer(random_.one_of({1, 2, 3, 4, 4, 8, 8, 16}));
  if (choice < 10) return graph_.integer(random_.one_of({0, 0, -1, -3, INT32_MIN}));
  if (choice < 78) return graph_.integer(random_.between(1, choice < 70 ? 5 : 12));
  const NodeId count = outside_value(DType::I32, {}, choice < 90 ? 0 : 2);
  return apply_with(Op::Mod, count, Scalar::of(static_cast<int32_t>(random_.between(2, 7))));
}

// Each trip of a thread loop may write a slice of some memories, and only read the others.
void Maker::share_out_memory(NodeId range) {
  thread_ = range;
  for (Memory& memory : memories_) {
    const int64_t most = graph_[memory.storage].size() / (intervals_.of(range).hi + 1);
    memory.is_writable = memory.is_writable && most > 0 && random_.percent(60);
    if (memory.is_writable) memory.slice = random_.between(1, most);
  }
}

// Returns each memory's last effect so far.
std::vector<NodeId> Maker::open_loop(NodeId range) {
  scope_.counters.push_back(range);
  std::vector<NodeId> effects;
  for (const Memory& memory : memories_) effects.push_back(memory.effect);
  return effects;
}

// With `may_orphan`, a store may be left with no `after` on its own memory: a side store.
void Maker::close_loop(const std::vector<NodeId>& effects_before, bool may_orphan) {
  const NodeId range = scope_.counters.back();
  scope_.counters.pop_back();
  const auto is_inside = [&](NodeId id) { return open_.has(id, range); };
  std::erase_if(scope_.values, is_inside);

  std::vector<size_t> written;
  std::vector<NodeId> listed;
  for (size_t i = 0; i < memories_.size(); ++i) {
    const NodeId effect = memories_[i].effect;
    if (effect == (i < effects_before.size() ? effects_before[i] : kNoNode)) continue;
    written.push_back(i);
    if (std::ranges::find(listed, effect) == listed.end()) listed.push_back(effect);
  }
  listed = random_.shuffled(listed);
  listed.push_back(range);
  const NodeId end = graph_.make(Op::End, DType::Void, {}, listed);

  for (const size_t i : written) {
    Memory& memory = memories_[i];
    while (is_inside(memory.version)) memory.version = graph_[memory.version].operands[0];
    std::erase_if(memory.history, is_inside);
    memory.effect = end;
    if (may_orphan && scope_.counters.empty() && i != written.front() && random_.percent(12)) {
      memory.effect = kNoNode;
      memory.is_writable = false;
    }
  }
}

}  // namespace uir
