// The machine's buffers and allocs. Versions need no state: the schedule puts every load of one
// before the store that replaces it.
#include <algorithm>
#include <array>

#include "ir/access.h"
#include "run/machine.h"

namespace uir {

Machine::Memory& Machine::memory_of(NodeId id) {
  const NodeId storage = placement_.storage_of(id);
  Memory& memory = memories_[storage];
  if (memory.words) return memory;

  const Node& node = graph_[storage];
  memory = {budget_.allocate(node.size(), node.origin), node.size()};
  if (const auto given = given_contents_.find(storage); given != given_contents_.end()) {
    if (std::ssize(*given->second) != node.size()) {
      throw InternalError(node.origin, "the contents given for a buffer are not of its size");
    }
    std::ranges::copy(*given->second, memory.words.get());
  } else if (node.op == Op::Buffer) {
    const BufferInfo& buffer = graph_.buffer(node);
    if (!buffer.data.empty() || !buffer.url.empty()) {
      std::ranges::copy(initial_contents(program_, storage), memory.words.get());
    }
  }
  return memory;
}

void Machine::make_writable(Memory& memory, NodeId writer) {
  if (memory.words.use_count() == 1) return;
  budget_.spend(memory.size);
  SharedWords copy = budget_.allocate(memory.size, graph_[writer].origin);
  std::copy_n(memory.words.get(), memory.size, copy.get());
  memory.words = std::move(copy);
}

// Checking proves every view in bounds, so only a faulty pass or caller can get here.
void Machine::out_of_bounds(NodeId access) const {
  throw InternalError(graph_[access].origin, "this access lies outside its memory or tensor");
}

Value Machine::load(NodeId memory_node) {
  const Node& place = graph_[memory_node];
  const Memory& memory = memory_of(memory_node);
  const int64_t offset = scalars_[memory_node];
  if (offset + place.size() > memory.size) out_of_bounds(memory_node);
  // Sharing may cost the next store a copy of everything, so a short load makes its own copy.
  if (2 * place.size() > memory.size) {
    return {{memory.words, offset, repeating_strides(place.shape)}};
  }
  return ops_.from_bits(place, {memory.words.get() + offset, static_cast<size_t>(place.size())});
}

void Machine::store(NodeId id) {
  const NodeIds operands = graph_[id].operands;
  const Node& stored = graph_[operands[1]];
  const Strided elements = ops_.computed(stored, value_of(operands[1]));
  Memory& memory = memory_of(id);
  const int64_t offset = scalars_[operands[0]];
  if (offset + stored.size() > memory.size) out_of_bounds(id);
  budget_.spend(stored.size());
  make_writable(memory, id);
  copy_elements(stored.shape, {memory.words, offset, {1}}, elements);
}

void Machine::multiply_tiles(NodeId mma) {
  budget_.spend(kTileSide * kTileSide * kTileSide);
  make_writable(memory_of(mma), mma);
  const auto tiles = accesses_of(graph_, mma);
  std::array<uint32_t*, 3> corners{};
  for (size_t n = 0; n < corners.size(); ++n) {
    const Memory& memory = memory_of(tiles[n].memory);
    if (scalars_[tiles[n].memory] + tiles[n].width > memory.size) out_of_bounds(mma);
    corners[n] = memory.words.get() + scalars_[tiles[n].memory];
  }
  const auto row = [&](size_t n, int64_t i) { return corners[n] + i * tiles[n].row_stride; };
  for (int64_t i = 0; i < kTileSide; ++i) {
    for (int64_t k = 0; k < kTileSide; ++k) {
      for (int64_t j = 0; j < kTileSide; ++j) row(0, i)[j] += row(1, i)[k] * row(2, k)[j];
    }
  }
}

void Machine::zero(NodeId alloc) {
  Memory& memory = memory_of(alloc);
  budget_.spend(memory.size);
  make_writable(memory, alloc);
  std::fill_n(memory.words.get(), memory.size, 0);
}

}  // namespace uir
